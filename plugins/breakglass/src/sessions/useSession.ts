import { useApi } from '@backstage/core-plugin-api';
import {
  isFinal,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useCallback } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useLive } from '../api/useLive';
import { secondsBetween } from '../display/time';

export interface WatchedSession {
  session: Session;
  refresh(): void;
  replace(session: Session): void;
}

function pollDelay(
  { state, recording, delay, reviewDue, startedAt, endedAt, now }: Session,
  signalled: boolean,
): number | undefined {
  if (isFinal(state) && (!recording || recording.sha256))
    return reviewDue || recording?.anchored === false ? 15_000 : undefined;
  if (delay || state === 'active') return 5000;
  if (state === 'starting' || state === 'ending')
    // Most are over in a moment. A slow one must not use up the user's calls.
    return secondsBetween(endedAt ?? startedAt ?? now, now) < 5 ? 300 : 1500;
  if (isFinal(state)) return 1000;
  return signalled ? 10_000 : 2000;
}

/** One session, kept up to date. */
export function useSession(id: string) {
  const api = useApi(breakglassApiRef);
  return useLive(
    useCallback(() => api.session(id), [api, id]),
    pollDelay,
  );
}
