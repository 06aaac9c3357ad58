import { useApi } from '@backstage/core-plugin-api';
import {
  failureOf,
  isPassing,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { createContext } from 'react';
import { breakglassApiRef } from './BreakglassApi';
import { useApiQuery } from './useApiQuery';

/** The lock on the user, if there is one. The pages then offer nothing. */
export const LockOut = createContext<Failure | undefined>(undefined);

/** A locked person is refused the list of locks with the lock as its reason, admin or not. */
export function useLockOnMe(): Failure | undefined {
  const api = useApi(breakglassApiRef);
  async function load(): Promise<{ lock?: Failure }> {
    try {
      await api.locks();
      return {};
    } catch (error) {
      const failure = failureOf(error);
      if (isPassing(failure)) throw error;
      return failure.code === 'locked' ? { lock: failure } : {};
    }
  }
  return useApiQuery({
    key: ['lockOnMe'],
    load,
    live: true,
    pollMs: () => 30_000,
  }).value?.lock;
}
