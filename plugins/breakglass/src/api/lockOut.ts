import { useApi } from '@backstage/core-plugin-api';
import {
  failureOf,
  isPassing,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { createContext, useCallback } from 'react';
import { breakglassApiRef } from './BreakglassApi';
import { useLive } from './useLive';

/** The lock on the user, if there is one. The pages then offer nothing. */
export const LockOut = createContext<Failure | undefined>(undefined);

const delay = () => 30_000;

/** A locked person is refused the list of locks with the lock as its reason, admin or not. */
export function useLockOnMe(): Failure | undefined {
  const api = useApi(breakglassApiRef);
  const load = useCallback(async () => {
    try {
      await api.locks();
      return {};
    } catch (error) {
      const failure = failureOf(error);
      if (isPassing(failure)) throw error;
      return failure.code === 'locked' ? { lock: failure } : {};
    }
  }, [api]);
  return useLive<{ lock?: Failure }>(load, delay).value?.lock;
}
