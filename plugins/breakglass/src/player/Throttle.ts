import { failureOf, sleep } from '@tower/plugin-breakglass-common/internal';

const minuteMs = 60_000;
/** Half of what the portal allows a person by default, so that a fast playback leaves their other pages working. */
const callsPerMinute = 300;
const retryMs = 5000;

/** Keeps calls under the portal's limit, and waits out a refusal. */
export class Throttle {
  /** When the latest calls were made, or will be. */
  private readonly times: number[] = [];

  async call<T>(ask: () => Promise<T>): Promise<T> {
    for (let waited = 0; ; waited += retryMs) {
      await this.turn();
      try {
        return await ask();
      } catch (error) {
        // The limit is by the minute. After a whole one, something else is using it up.
        if (failureOf(error).code !== 'rate-limited' || waited > minuteMs)
          throw error;
      }
      await sleep(retryMs);
    }
  }

  private async turn(): Promise<void> {
    const now = performance.now();
    const isFull = this.times.length === callsPerMinute;
    const at = isFull ? Math.max(this.times.shift()! + minuteMs, now) : now;
    this.times.push(at);
    if (at > now) await sleep(at - now);
  }
}
