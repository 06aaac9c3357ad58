import type {
  ConnectionState,
  Session,
} from '@tower/plugin-breakglass-common/internal';
import { formatDuration, secondsBetween } from '../display/time';
import { useCountdown } from '../display/useCountdown';
import { shortSeconds } from './RecordedBanner';
import { useTitleWarning } from './useTitleWarning';

/** Tells the tab's title of whatever is about to end the session. */
export function TitleWarning({
  session: { now, endsAt },
  state,
}: {
  session: Session;
  state: ConnectionState;
}) {
  const left = useCountdown(endsAt ? secondsBetween(now, endsAt) : Infinity);
  useTitleWarning(warningOf(state, left));
  return null;
}

function warningOf(state: ConnectionState, left: number): string | undefined {
  if (state.phase === 'reconnecting') return 'Reconnecting';
  if (state.phase !== 'live') return undefined;
  const {
    idleSecondsLeft = Infinity,
    recordingNearlyFull,
    activityNearlyFull,
  } = state.status;
  if (idleSecondsLeft < left)
    return `Idle: ends in ${formatDuration(idleSecondsLeft)}`;
  if (left <= shortSeconds) return `Session ends in ${formatDuration(left)}`;
  return recordingNearlyFull || activityNearlyFull
    ? 'Recording nearly full'
    : undefined;
}
