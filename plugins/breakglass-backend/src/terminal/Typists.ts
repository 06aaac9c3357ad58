import { setTimeout as sleep } from 'node:timers/promises';
import { seconds, type Clock } from '../clock';

const typingMs = 1 * seconds;
const pacedBytesPerMs = 32_000;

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
      if (this.clock() - this.last.at < typingMs)
        await sleep(chunk.length / pacedBytesPerMs);
      yield chunk;
    }
  }
}
