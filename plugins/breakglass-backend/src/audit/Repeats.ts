import { minutes, type Clock } from '../clock';

const spanMs = 10 * minutes;

/** Does a thing once in ten minutes. A repeat waits for the first, and shares its failure. */
export class Repeats {
  /** Oldest first. */
  private readonly done = new Map<
    string,
    { until: number; outcome: Promise<void> }
  >();

  constructor(private readonly clock: Clock) {}

  once(key: string, work: () => Promise<void>): Promise<void> {
    const now = this.clock();
    for (const [old, { until }] of this.done) {
      if (until > now) break;
      this.done.delete(old);
    }
    const earlier = this.done.get(key);
    if (earlier) return earlier.outcome;
    const outcome = work().catch(error => {
      this.done.delete(key);
      throw error;
    });
    this.done.set(key, { until: now + spanMs, outcome });
    return outcome;
  }
}
