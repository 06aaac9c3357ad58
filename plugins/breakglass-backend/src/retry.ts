import {
  failureOf,
  isPassing,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { pause, seconds, type Clock } from './clock';

interface RetryOptions {
  clock: Clock;
  /** No attempt begins later than this after the first. */
  ms: number;
  signal?: AbortSignal;
  onFailure?(failure: Failure): Promise<void>;
}

/** Repeats work that can safely be repeated, while it fails for a passing cause. */
export async function retryPassing<T>(
  work: () => Promise<T>,
  { clock, ms, signal, onFailure }: RetryOptions,
): Promise<T> {
  const until = clock() + ms;
  for (let wait = 100; ; wait = Math.min(2 * wait, 2 * seconds)) {
    try {
      return await work();
    } catch (error) {
      const failure = failureOf(error);
      if (!isPassing(failure) || clock() + wait > until) throw error;
      await onFailure?.(failure);
      await pause(wait, signal);
      signal?.throwIfAborted();
    }
  }
}
