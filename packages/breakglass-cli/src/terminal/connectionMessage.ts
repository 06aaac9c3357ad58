import {
  noWebSocket,
  type ConnectionState,
} from '@tower/plugin-breakglass-common/internal';

export interface ConnectionMessage {
  /** A message of one kind is shown once, however its words change. */
  kind: string;
  text: string;
}

/** What the user should hear of the connection now. */
export function connectionMessage(
  state: ConnectionState,
  before?: ConnectionMessage,
): ConnectionMessage | undefined {
  if (state.phase === 'reconnecting')
    return {
      kind: state.detail === noWebSocket ? 'away, blocked' : 'away',
      text: `Reconnecting. Keys are dropped, and Enter ~ . leaves. ${state.detail ?? ''}`,
    };
  if (state.phase !== 'live') return before;
  const { idleSecondsLeft, recordingNearlyFull, activityNearlyFull } =
    state.status;
  if (state.keysLost)
    return {
      kind: 'lost',
      text: 'Some keys were lost. Ctrl-C drops the line, and Ctrl-Q goes on.',
    };
  if (before?.kind.startsWith('away'))
    return { kind: 'back', text: 'Reconnected.' };
  if (idleSecondsLeft !== undefined)
    return {
      kind: 'idle',
      text: `The session ends in ${idleSecondsLeft} seconds, unless you press a key.`,
    };
  if (recordingNearlyFull || activityNearlyFull)
    return {
      kind: 'full',
      text: `The ${recordingNearlyFull ? 'recording' : 'activity record'} is nearly full, and the session ends when it is.`,
    };
  return undefined;
}
