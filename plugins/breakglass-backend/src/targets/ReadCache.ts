import { LRUCache } from 'lru-cache';
import type { Clock } from '../clock';

/** How old an answer may be. Each names a method of the cache. */
export type Age = 'recent' | 'fresh';

interface ReadCacheOptions<T> {
  clock: Clock;
  /** How long an answer is given out again, from when it came. Zero for one that is not to be. */
  keepMs(answer: T, key: string): number;
  /** The sizes of all the answers add up to no more than this. */
  maxSize: number;
  sizeOf(answer: T): number;
}

/**
 * Lets open pages share a read, while it is under way and for a while afterwards. A read that rejects is not kept.
 * The library's own `fetch` will not do: a forced refresh would join a read that began earlier.
 */
export class ReadCache<T> {
  private readonly reads: LRUCache<string, Promise<T>>;

  constructor(private readonly options: ReadCacheOptions<T>) {
    this.reads = new LRUCache({
      maxSize: options.maxSize,
      perf: { now: options.clock },
      ttlResolution: 0,
      ttlAutopurge: true,
    });
  }

  /** For what is only displayed. */
  recent(key: string, read: () => Promise<T>): Promise<T> {
    return this.reads.get(key) ?? this.fresh(key, read);
  }

  /** Always reads, and the answer takes the place of any earlier one. */
  fresh(key: string, read: () => Promise<T>): Promise<T> {
    const reading = read();
    this.reads.set(key, reading, { size: 1, ttl: 0 });
    const isLatest = () => this.reads.peek(key) === reading;
    reading.then(
      answer => isLatest() && this.keep(key, answer),
      () => isLatest() && this.forget(key),
    );
    return reading;
  }

  forget(key: string): void {
    this.reads.delete(key);
  }

  private keep(key: string, answer: T): void {
    const ttl = this.options.keepMs(answer, key);
    const size = 1 + this.options.sizeOf(answer);
    if (ttl > 0) this.reads.set(key, Promise.resolve(answer), { ttl, size });
    else this.forget(key);
  }
}
