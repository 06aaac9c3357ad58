import { useApi } from '@backstage/core-plugin-api';
import { ButtonLink } from '@backstage/ui';
import {
  listed,
  waitingStates,
  whyNoShell,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect, useState } from 'react';
import { useNavigate } from 'react-router-dom';
import useMount from 'react-use/esm/useMount';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt } from '../api/useAttempt';
import { ActionButton } from '../display/ActionButton';
import { Countdown } from '../display/Countdown';
import { Inline } from '../display/layout';
import { Notice } from '../display/Notice';
import { secondsBetween } from '../display/time';
import { useAttestation } from '../proof/useAttestation';
import { notDone } from '../sessions/ActionFailure';
import { shortName } from '../sessions/names';
import { useOpenSessions } from '../sessions/useOpenSessions';
import { useSession, type WatchedSession } from '../sessions/useSession';
import { useSessionAction } from '../sessions/useSessionAction';
import { useSessionLinks } from '../sessions/useSessionLinks';

interface FollowUpProps {
  startsAtOnce: boolean;
  start(id: string): Promise<Session>;
}

/** A request for more, beside the terminal that it is to replace. */
export function FollowUpNotice({
  id,
  ...props
}: FollowUpProps & { id: string }) {
  const { value: session, refresh, replace } = useSession(id);
  if (!session) return null;
  return <Loaded watched={{ session, refresh, replace }} {...props} />;
}

function Loaded({
  watched,
  startsAtOnce,
  start,
}: FollowUpProps & { watched: WatchedSession }) {
  const { session } = watched;
  const { id, state, added = [], lapsesAt, now, error } = session;
  const api = useApi(breakglassApiRef);
  const navigate = useNavigate();
  const href = useSessionLinks().session(id);
  const actions = useSessionAction(watched);
  const starting = useAttempt();
  const [isWantedHere, setWantedHere] = useState(false);
  const handOver = () => {
    setWantedHere(true);
    return actions.run('start', () => start(id));
  };
  const { signIn, attempt } = useAttestation(session, actions, () => {});
  useMount(() => void (startsAtOnce && starting.run(handOver)));

  useEffect(() => {
    if (state === 'active' && isWantedHere) navigate(href);
  }, [state, isWantedHere, navigate, href]);
  // The list decides whether more can be asked for again.
  const { invalidate } = useOpenSessions();
  useEffect(invalidate, [state, invalidate]);

  const waits = waitingStates.includes(state);
  const goesOn = waits || state === 'starting' || state === 'active';
  if (!goesOn && session.startedAt && !error) return null;
  const can = (action: Session['actions'][number]) =>
    session.actions.includes(action);
  return (
    <Notice
      status={statusOf(session, goesOn)}
      isPending={state === 'starting'}
      title={titleOf(session)}
      action={
        <Inline>
          {can('attest') && (
            <ActionButton
              attempt={attempt}
              failed={notDone.attest}
              onAction={async () => signIn.begin()}
            >
              Sign in to confirm
            </ActionButton>
          )}
          {can('start') && (
            <ActionButton
              attempt={starting}
              failed={notDone.start}
              onAction={handOver}
            >
              Start new shell
            </ActionButton>
          )}
          {can('cancel') && (
            <ActionButton
              variant="secondary"
              failed={notDone.cancel}
              onAction={() => actions.run('cancel', () => api.cancel(id))}
            >
              Cancel request
            </ActionButton>
          )}
          {/* In a tab of its own, since a session ends soon after its terminal is left. */}
          <ButtonLink variant="tertiary" href={href} target="_blank">
            Open its page
          </ButtonLink>
        </Inline>
      }
    >
      {goesOn ? `It adds ${listed(added)}.` : whyNoShell(session)}
      {waits && session.decision?.note && ` Note: ${session.decision.note}`}
      {waits && error && !starting.failure && ` ${error.message}`}
      {lapsesAt && (
        <>
          {' '}
          It lapses in <Countdown seconds={secondsBetween(now, lapsesAt)} />.
        </>
      )}
    </Notice>
  );
}

function statusOf({ state }: Session, goesOn: boolean) {
  if (!goesOn) return 'warning';
  return state === 'approved' ? 'success' : 'info';
}

function titleOf({ state, approver }: Session): string {
  switch (state) {
    case 'unproved':
      return 'Confirm your request for more';
    case 'requested':
      return 'Your request for more waits for approval';
    case 'approved':
      return approver
        ? `${shortName(approver)} approved your request for more`
        : 'Your new shell is ready to start';
    case 'starting':
      return 'Your new shell is starting';
    case 'active':
      return 'Your new shell is open';
    default:
      return 'Your request for more gave no shell';
  }
}
