import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { seconds, type Clock } from './clock';

const typingMs = 1 * seconds;
const pacedBytesPerMs = 32_000;
const restPerStep = 3;
const longestRestMs = 50;

/** Is awaited between the steps of a long piece of work. */
export type Rest = () => Promise<void>;

/** Who is typing on this backend. Their keys share a thread and a disk with everyone's output. */
export class Typists {
  private last = { who: '', at: -Infinity };
  /** The last key of anyone but `last.who`. */
  private otherAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  noteKey(who: string): void {
    if (who !== this.last.who) this.otherAt = this.last.at;
    this.last = { who, at: this.clock() };
  }

  anyBut(who: string): boolean {
    const at = who === this.last.who ? this.otherAt : this.last.at;
    return this.clock() - at < typingMs;
  }

  /** At full speed a download can fill every core that an echo passes, so it slows down while anyone types. */
  async *pace(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
    for await (const chunk of chunks) {
      if (this.any) await sleep(chunk.length / pacedBytesPerMs);
      yield chunk;
    }
  }

  /** For work that nobody waits for. While anyone types, it gets a quarter of the time. */
  rests(): Rest {
    let stepBegan = performance.now();
    return async () => {
      const ms = restPerStep * (performance.now() - stepBegan);
      // Even when nobody does, since SQLite answers without a turn of the event loop.
      await (this.any ? sleep(Math.min(ms, longestRestMs)) : setImmediate());
      stepBegan = performance.now();
    };
  }

  private get any(): boolean {
    return this.clock() - this.last.at < typingMs;
  }
}
