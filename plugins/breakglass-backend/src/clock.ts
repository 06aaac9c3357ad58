import {
  createServiceFactory,
  createServiceRef,
} from '@backstage/backend-plugin-api';

/** Milliseconds since 1970. */
export type Clock = () => number;

/** A service, so that a test can move the time. */
export const clockServiceRef = createServiceRef<Clock>({
  id: 'breakglass.clock',
  defaultFactory: async service =>
    createServiceFactory({ service, deps: {}, factory: () => Date.now }),
});

export const seconds = 1000;
export const minutes = 60 * seconds;
export const hours = 60 * minutes;
export const days = 24 * hours;

export const iso = (time: number) => new Date(time).toISOString();

/** Resolves after `ms`, or sooner when `signal` is aborted. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise(resolve => {
    const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', wake);
    function wake() {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    }
  });
}

/** Asks now and every `ms` until there is an answer. Undefined if `signal` came first. */
export function poll<T>(
  ms: number,
  signal: AbortSignal,
  ask: () => T | undefined,
): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  return new Promise<T | undefined>((resolve, reject) => {
    function tick() {
      try {
        const answer = ask();
        if (answer !== undefined) resolve(answer);
      } catch (error) {
        reject(error);
      }
    }
    // One timer throughout, which costs far less than a `pause` each time.
    timer = setInterval(tick, ms);
    signal.addEventListener('abort', () => resolve(undefined), { once: true });
    if (signal.aborted) resolve(undefined);
    else tick();
  }).finally(() => clearInterval(timer));
}

/** Rejects if `answer` takes longer. The work itself goes on. */
export function within<T>(ms: number, answer: Promise<T>): Promise<T> {
  const done = new AbortController();
  const timeout = pause(ms, done.signal).then(() =>
    Promise.reject(new Error(`no answer came in ${ms / seconds} s`)),
  );
  return Promise.race([answer, timeout]).finally(() => done.abort());
}
