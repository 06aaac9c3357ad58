import { isTerminalReply } from '@tower/plugin-breakglass-common/internal';
import { EventEmitter, once } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { seconds } from '../clock';
import { CastEncoder } from './asciicast';
import { bytesOf, type Direction, type Entry } from './entries';
import { noteHandled } from './garbage';
import type { Append, Fence, Journal, Position } from './Journal';
import { mostResizes, resizesIn } from './resizes';

/** Restarts the idle clock. Only its time is kept, and not in the recording's file. */
interface KeepAlive {
  kind: 'keep-alive';
  ms: number;
}

/**
 * A recording in progress. Bytes go in by `append` and come out only by `read`, which
 * knows nothing that is not durable: that is what keeps an unrecorded byte from being shown.
 */
export class Recording extends EventEmitter<{
  durable: [waitedMs: number];
  error: [unknown];
}> {
  /** The bytes of input so far, durable or not. */
  inputTaken: number;

  private queue: (Entry | KeepAlive)[] = [];
  private writing = false;
  /** When the oldest entry that no commit has taken up was appended. */
  private waitingSince: number | undefined;
  /** When the oldest entry of the commit under way was appended. */
  private committingSince: number | undefined;
  private failure: { error: unknown } | undefined;
  /** The newest batch, so that a reader who keeps up never asks the database. */
  private newest: Record<Direction, Buffer> = {
    o: Buffer.alloc(0),
    i: Buffer.alloc(0),
  };
  private readonly measure = new CastEncoder();
  private readonly appendBatch: Append;

  constructor(
    private readonly journal: Journal,
    fence: Fence,
    private readonly elapsed: () => number,
    private reached: Position,
  ) {
    super();
    this.inputTaken = reached.i;
    this.appendBatch = journal.appendBehind(fence);
  }

  get durable(): Position {
    return this.reached;
  }

  /** How long the database has kept a commit waiting. */
  get waitingMs(): number {
    const now = performance.now();
    return now - (this.committingSince ?? now);
  }

  /** The time since the last key or keep-alive. */
  get idleMs(): number {
    return this.elapsed() - this.reached.lastInputMs;
  }

  append(kind: Entry['kind'], data: Buffer): void {
    if (data.length === 0) return;
    if (kind === 'i') this.inputTaken += data.length;
    this.enqueue({ kind, ms: this.nextMs, data });
  }

  keepAlive(): void {
    // Each costs a row, which the limit on a recording's size does not count.
    if (this.idleMs >= 1 * seconds)
      this.enqueue({ kind: 'keep-alive', ms: this.nextMs });
  }

  /** Resolves when all that was appended before this call is durable. */
  async settled(): Promise<void> {
    if (this.failure) throw this.failure.error;
    const newest = this.queue.at(-1);
    // `once` rejects on the error event.
    while (newest && this.queue.includes(newest)) await once(this, 'durable');
  }

  async read(
    direction: Direction,
    offset: number,
    most: number,
  ): Promise<Buffer> {
    const newest = this.newest[direction];
    const start = newest.length - (this.reached[direction] - offset);
    if (start >= 0) return newest.subarray(start, start + most);
    return this.journal.read(
      direction,
      offset,
      Math.min(most, this.reached[direction] - offset),
    );
  }

  /** Clocks step back, and differ between backends. Times in a recording never do. */
  private get nextMs(): number {
    return Math.max(this.elapsed(), (this.queue.at(-1) ?? this.reached).ms);
  }

  private enqueue(item: Entry | KeepAlive): void {
    if (this.failure) return;
    this.queue.push(item);
    this.waitingSince ??= performance.now();
    if (!this.writing) void this.write();
  }

  /** Whatever arrives during one commit shares the next, so no timer delays a keystroke. */
  private async write(): Promise<void> {
    this.writing = true;
    try {
      await setImmediate();
      while (this.queue.length > 0) {
        // They stay in the queue until they are durable, for `nextMs` to read the last time from.
        const items = [...this.queue];
        const since = this.waitingSince!;
        this.committingSince = since;
        this.waitingSince = undefined;
        await this.commit(items);
        this.queue = this.queue.slice(items.length);
        this.emit('durable', performance.now() - since);
      }
    } catch (error) {
      this.failure = { error };
      this.queue = [];
      this.emit('error', error);
    } finally {
      this.writing = false;
      this.committingSince = undefined;
    }
  }

  private async commit(items: (Entry | KeepAlive)[]): Promise<void> {
    const from = this.reached;
    const entries = items.filter(item => item.kind !== 'keep-alive');
    const resizes = resizesIn(entries, from.o);
    const o = Buffer.concat(bytesOf(entries, 'o'));
    const i = Buffer.concat(bytesOf(entries, 'i'));
    const count = (of: Entry['kind']) =>
      entries.filter(({ kind }) => kind === of).length;
    const { ms } = items[items.length - 1];
    const to: Position = {
      batches: from.batches + 1,
      o: from.o + o.length,
      i: from.i + i.length,
      events: from.events + count('a'),
      records: from.records + count('s'),
      ms,
      lastInputMs: items.some(isByPerson) ? ms : from.lastInputMs,
      resizes:
        resizes.length > 0
          ? [...from.resizes, ...resizes].slice(-mostResizes)
          : from.resizes,
      castBytes: entries.reduce(
        (sum, entry) => sum + Buffer.byteLength(this.measure.encode(entry)),
        from.castBytes,
      ),
    };
    await this.appendBatch(from, to, entries);
    this.reached = to;
    this.newest = { o, i };
    noteHandled(to.castBytes - from.castBytes);
  }
}

function isByPerson(item: Entry | KeepAlive): boolean {
  return (
    item.kind === 'keep-alive' ||
    item.kind === 's' ||
    (item.kind === 'i' && !isTerminalReply(item.data))
  );
}
