import { useApi } from '@backstage/core-plugin-api';
import {
  isFinal,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { secondsBetween } from '../display/time';

export interface WatchedSession {
  session: Session;
  refresh(): void;
  replace(session: Session): void;
}

function pollMs(
  { state, recording, delay, reviewDue, startedAt, endedAt, now }: Session,
  hasSignals: boolean,
): number | undefined {
  if (isFinal(state) && (!recording || recording.sha256))
    return reviewDue || recording?.anchored === false ? 15_000 : undefined;
  if (delay || state === 'active') return 5000;
  if (state === 'starting' || state === 'ending')
    // Most are over in a moment. A slow one must not use up the user's calls.
    return secondsBetween(endedAt ?? startedAt ?? now, now) < 5 ? 300 : 1500;
  if (isFinal(state)) return 1000;
  return hasSignals ? 10_000 : 2000;
}

/** A hidden tab must still attach, or the session would end unattended, and its title must warn of the right deadline. */
function needsTerminal({ state, actions }: Session): boolean {
  return state === 'starting' || actions.includes('attach');
}

/** One session, kept up to date. */
export function useSession(id: string) {
  const api = useApi(breakglassApiRef);
  return useApiQuery({
    key: ['session', id],
    load: () => api.session(id),
    live: true,
    pollMs,
    pollsWhileHidden: needsTerminal,
  });
}
