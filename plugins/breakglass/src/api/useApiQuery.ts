import { useApiHolder } from '@backstage/core-plugin-api';
import { signalApiRef } from '@backstage/plugin-signals-react';
import {
  focusManager,
  useQuery,
  useQueryClient,
  type QueryClient,
  type QueryKey,
} from '@tanstack/react-query';
import {
  failureOf,
  isPassing,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { useCallback } from 'react';
import useLatest from 'react-use/esm/useLatest';
import useUpdate from 'react-use/esm/useUpdate';

export interface ApiQueryOptions<T> {
  key: QueryKey;
  load(last: T | undefined): Promise<T>;
  /**
   * The time until the next poll, or undefined for none. In a portal with signals, a live query
   * should slow down but not stop, because a signal can be lost.
   */
  pollMs?(value: NoInfer<T>, hasSignals: boolean): number | undefined;
  /** Whether the backend's signals invalidate it. */
  live?: boolean;
  /** Other queries rest while their tab is hidden, and catch up when it is shown. */
  pollsWhileHidden?(value: NoInfer<T>): boolean;
}

export interface ApiQuery<T> {
  /** The last good answer. It stays while a later poll fails, but for a refusal to show it. */
  value?: T;
  failure?: Failure;
  /** Asks again now, even in a hidden tab. */
  refresh(): void;
  /** Asks again, after any poll under way. It does not repeat a call that was refused. */
  invalidate(): void;
  /** Takes a value that is newer than any poll under way, such as an action's answer. */
  replace(value: T): void;
}

/**
 * A failure is cached as data. The library would clear an error during each retry of a first
 * load, and would keep a value that the user may no longer see.
 */
interface Outcome<T> {
  value?: T;
  failure?: Failure;
  /** Whether the last good answer called for another poll. */
  wasPolled?: boolean;
}

const retryMs = 3000;
const recheckMs = 30_000;

/** The options of a list that is kept up to date. */
export const liveList = {
  live: true,
  pollMs: (_value: unknown, hasSignals: boolean) =>
    hasSignals ? 30_000 : 10_000,
};

/** A TanStack query that tells the backend's outages, which are retried, from its refusals. */
export function useApiQuery<T>({
  key: queryKey,
  load,
  pollMs,
  live = false,
  pollsWhileHidden,
}: ApiQueryOptions<T>): ApiQuery<T> {
  const client = useQueryClient();
  const hasSignals = Boolean(useApiHolder().get(signalApiRef));
  const cached = () => client.getQueryData<Outcome<T>>(queryKey) ?? {};
  const intervalAfter = (value: T | undefined) =>
    value === undefined ? undefined : pollMs?.(value, hasSignals);

  async function queryFn(): Promise<Outcome<T>> {
    const last = cached();
    try {
      return { value: await load(last.value) };
    } catch (error) {
      const failure = failureOf(error);
      return {
        value: isDenial(failure) ? undefined : last.value,
        failure,
        wasPolled: last.wasPolled || intervalAfter(last.value) !== undefined,
      };
    }
  }

  function intervalOf({ value, failure, wasPolled }: Outcome<T> = {}) {
    if (!failure) return intervalAfter(value) ?? false;
    if (isPassing(failure)) return retryMs;
    // What was being watched may come back, as when a lock is lifted.
    return wasPolled ? recheckMs : false;
  }

  const known = cached().value;
  const { data } = useQuery({
    queryKey,
    queryFn,
    meta: { live },
    refetchInterval: ({ state }) => intervalOf(state.data),
    refetchIntervalInBackground:
      known !== undefined && pollsWhileHidden?.(known),
    refetchOnWindowFocus: ({ state }) =>
      state.isInvalidated || intervalOf(state.data) !== false,
  });

  return {
    value: data?.value,
    failure: data?.failure,
    ...useControls<T>(client, queryKey),
  };
}

/** These keep their identity, so that effects can depend on them. */
function useControls<T>(client: QueryClient, queryKey: QueryKey) {
  const filters = useLatest({ queryKey, exact: true });
  const render = useUpdate();
  return {
    refresh: useCallback(() => {
      client.cancelQueries(filters.current);
      client.refetchQueries(filters.current);
    }, [client, filters]),
    invalidate: useCallback(() => {
      invalidate(client, filters.current.queryKey);
    }, [client, filters]),
    replace: useCallback(
      (value: T) => {
        client.cancelQueries(filters.current);
        client.setQueryData<Outcome<T>>(filters.current.queryKey, { value });
        // The library would render a task later, by when the action's button is on offer again.
        render();
      },
      [client, filters, render],
    ),
  };
}

export function invalidateLiveQueries(client: QueryClient): void {
  for (const { queryKey, meta } of client.getQueryCache().getAll())
    if (meta?.live) invalidate(client, queryKey);
}

async function invalidate(client: QueryClient, queryKey: QueryKey) {
  const filters = { queryKey, exact: true };
  const joining = { cancelRefetch: false };
  // A poll under way may have missed the change. Cancelling it would let a stream of signals starve the page.
  if (client.isFetching(filters)) await client.refetchQueries(filters, joining);

  const failure = client.getQueryData<Outcome<unknown>>(queryKey)?.failure;
  if (failure && !isPassing(failure)) return;
  await client.invalidateQueries(
    { ...filters, refetchType: focusManager.isFocused() ? 'active' : 'none' },
    joining,
  );
}

/** The user may no longer see it, so its buttons must not stay on offer. */
function isDenial({ code }: Failure): boolean {
  return code === 'not-allowed' || code === 'locked';
}
