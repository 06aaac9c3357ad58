import { setTimeout as sleep } from 'node:timers/promises';

/** Generous, because it bounds only a failure. */
const patienceMs = 60_000;

/** Repeats `check` until it does not throw, and answers what it returned. */
export async function until<T>(check: () => T | Promise<T>): Promise<T> {
  const giveUpAt = Date.now() + patienceMs;
  for (let wait = 10; ; wait = Math.min(1.5 * wait, 250)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > giveUpAt) throw error;
    }
    await sleep(wait);
  }
}
