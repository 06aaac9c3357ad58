import {
  failureOf,
  isPassing,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { useCallback, useEffect, useRef, useState } from 'react';

export interface Polled<T> {
  /** The last good answer. It stays while a later poll fails, but for a refusal to show it. */
  value?: T;
  failure?: Failure;
  refresh(): void;
  /** Asks again, after any poll under way. It does not repeat a call that was refused. */
  nudge(): void;
  /** Takes a value that is newer than any poll under way, such as an action's answer. */
  replace(value: T): void;
}

const retryMs = 3000;
const recheckMs = 30_000;

/** Loads now, and again after `delayAfter(value)` milliseconds, until that is undefined. Both must be stable. */
export function usePolled<T>(
  load: () => Promise<T>,
  delayAfter: (value: T) => number | undefined,
): Polled<T> {
  const [state, setState] = useState<{
    source?: typeof load;
    value?: T;
    failure?: Failure;
  }>({});
  const restart = useRef<(value?: T) => void>();
  const hurry = useRef<() => void>();

  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    let turn = 0;
    let phase: 'resting' | 'asking' | 'outdated' | 'refused' = 'resting';
    let isWatching = false;

    const accept = (value: T) => {
      setState({ source: load, value });
      const delay = phase === 'outdated' ? 0 : delayAfter(value);
      phase = 'resting';
      isWatching = delay !== undefined;
      if (delay !== undefined) timer = setTimeout(poll, delay);
    };
    const reject = (failure: Failure) => {
      setState(last => ({
        source: load,
        value:
          last.source === load && !isDenial(failure) ? last.value : undefined,
        failure,
      }));
      phase = isPassing(failure) ? 'resting' : 'refused';
      if (phase === 'resting') timer = setTimeout(poll, retryMs);
      // What was being watched may come back, as when a lock is lifted.
      else if (isWatching) timer = setTimeout(poll, recheckMs);
    };
    function poll() {
      const mine = turn;
      phase = 'asking';
      load().then(
        value => mine === turn && accept(value),
        error => mine === turn && reject(failureOf(error)),
      );
    }
    const abandon = () => {
      turn += 1;
      clearTimeout(timer);
    };

    restart.current = value => {
      abandon();
      if (value === undefined) poll();
      else accept(value);
    };
    hurry.current = () => {
      if (phase === 'asking') phase = 'outdated';
      if (phase === 'resting') restart.current?.();
    };
    poll();
    return () => {
      abandon();
      restart.current = undefined;
      hurry.current = undefined;
    };
  }, [load, delayAfter]);

  const refresh = useCallback(() => restart.current?.(), []);
  const nudge = useCallback(() => hurry.current?.(), []);
  const replace = useCallback((value: T) => restart.current?.(value), []);
  const { value, failure } =
    state.source === load ? state : ({} as typeof state);
  return { value, failure, refresh, nudge, replace };
}

/** The `delayAfter` of a value that is loaded once. */
export const once = () => undefined;

/** The user may no longer see it, so its buttons must not stay on offer. */
function isDenial({ code }: Failure): boolean {
  return code === 'not-allowed' || code === 'locked';
}
