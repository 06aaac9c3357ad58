import { Button } from '@backstage/ui';
import type { ConnectionState } from '@tower/plugin-breakglass-common/internal';
import { Countdown } from '../display/Countdown';
import { Notice } from '../display/Notice';

export function ConnectionNotice({
  state,
  onConnect,
  onResumeTyping,
  onKeepAlive,
}: {
  state: ConnectionState;
  onConnect(): void;
  onResumeTyping(): void;
  onKeepAlive(): void;
}) {
  switch (state.phase) {
    case 'connecting':
      return <Notice status="info" isPending title="Connecting" />;
    case 'restoring':
      return <Notice status="info" isPending title="Restoring the screen" />;
    case 'reconnecting':
      return (
        <Notice status="warning" isPending title="Reconnecting">
          {state.detail} Keys are not taken until the connection is back.
        </Notice>
      );
    case 'replaced':
      return (
        <Notice
          status="info"
          title="This terminal was opened in another tab"
          action={<Button onPress={onConnect}>Use it here</Button>}
        >
          It works in one place at a time.
        </Notice>
      );
    case 'refused':
      return (
        <Notice
          status="danger"
          title="The terminal was refused"
          action={<Button onPress={onConnect}>Try again</Button>}
        >
          {state.detail}
        </Notice>
      );
    case 'live':
      return (
        <>
          {state.keysLost && (
            <Notice
              status="danger"
              title="Some keys did not reach the shell"
              action={<Button onPress={onResumeTyping}>Resume typing</Button>}
            >
              No more are taken until you have checked the screen. Ctrl+C
              cancels the line, and resumes too.
            </Notice>
          )}
          {state.status.idleSecondsLeft !== undefined && (
            <Notice
              status="warning"
              title="Still there?"
              action={<Button onPress={onKeepAlive}>Keep the session</Button>}
            >
              Type something, or the session ends in{' '}
              <Countdown seconds={state.status.idleSecondsLeft} />.
            </Notice>
          )}
          {state.status.recordingNearlyFull && (
            <Notice status="warning" title="The recording is nearly full">
              The session ends when it is. Avoid commands that print a lot.
            </Notice>
          )}
          {state.status.activityNearlyFull && (
            <Notice status="warning" title="The activity record is nearly full">
              The session ends when it is. Avoid loops that run many programs.
            </Notice>
          )}
        </>
      );
    default:
      return <Notice status="info" isPending title="The session is ending" />;
  }
}
