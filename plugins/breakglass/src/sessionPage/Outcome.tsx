import { ButtonLink, Text } from '@backstage/ui';
import { RiPlayFill } from '@remixicon/react';
import {
  endReasonText,
  type Session,
  type SessionState,
} from '@tower/plugin-breakglass-common/internal';
import { useContext } from 'react';
import { LockOut } from '../api/lockOut';
import { useMe } from '../api/useMe';
import { DecisionNotice } from '../approvals/DecisionNotice';
import { Inline, Panel } from '../display/layout';
import { FailureNotice, Notice } from '../display/Notice';
import { RecordingNotice, whyClosed } from '../evidence/RecordingNotice';
import { useSessionLinks } from '../sessions/useSessionLinks';

const titles: Partial<Record<SessionState, string>> = {
  ending: 'The session is ending',
  ended: 'The session has ended',
  failed: 'The session could not start',
  denied: 'The request was denied',
  cancelled: 'The request was cancelled',
  lapsed: 'The request lapsed',
};

/** Why a session is over, what became of its pod, and where to go from here. */
export function Outcome({ session }: { session: Session }) {
  const links = useSessionLinks();
  const lock = useContext(LockOut);
  const offersAgain =
    useMe() === session.requester && !lock && !session.replacedBy;
  const {
    state,
    endReason,
    endDetail,
    error,
    exitCode,
    podOutcome,
    recording,
    delay,
  } = session;
  // A start that failed gave no shell, so its recording is empty.
  const hadShell = state === 'ended';
  const playable =
    hadShell && Boolean(recording?.sha256) && !whyClosed(session);
  // A reviewer gets to the player from the review's own panel.
  const offersPlay = playable && !session.actions.includes('review');

  return (
    <Panel
      title={
        titles[state === 'ending' && error ? 'failed' : state] ??
        'The session is over'
      }
    >
      {error && (
        <FailureNotice
          title={
            state === 'cancelled' ? 'Why it was cancelled' : 'What went wrong'
          }
          failure={error}
        />
      )}
      {state === 'denied' && <DecisionNotice decision={session.decision} />}
      {endReason && !error && (
        <Text as="p">
          {endReasonText[endReason]} {endDetail}{' '}
          {exitCode ? `Its exit code was ${exitCode}.` : ''}
        </Text>
      )}
      {!endReason && (
        <Text as="p">
          {state === 'lapsed' ? describeLapse(session) : endDetail} Nothing was
          started in the cluster.
        </Text>
      )}
      {podOutcome && <Text as="p">{podOutcome.message}</Text>}
      {state === 'ending' && (
        <Notice
          status={delay ? 'warning' : 'info'}
          isPending
          title="Cleaning up in the cluster"
        >
          {delay}
        </Notice>
      )}
      {state !== 'ending' && recording && !recording.sha256 && (
        <Notice
          status={delay ? 'warning' : 'info'}
          isPending
          title="Sealing the recording"
        >
          {delay}
        </Notice>
      )}
      {hadShell && recording?.sha256 && <RecordingNotice session={session} />}
      {(offersPlay || offersAgain || session.replacedBy) && (
        <Inline>
          {session.replacedBy && (
            <ButtonLink
              variant="secondary"
              href={links.session(session.replacedBy)}
            >
              Go to the new session
            </ButtonLink>
          )}
          {offersPlay && (
            <ButtonLink
              href={links.recording(session.id)}
              iconStart={<RiPlayFill />}
            >
              Play the recording
            </ButtonLink>
          )}
          {offersAgain && <AskAgainLinks session={session} />}
        </Inline>
      )}
    </Panel>
  );
}

function describeLapse({
  approval,
  proofs,
  decision,
  glassBroken,
}: Session): string {
  if (approval && approval !== 'portal' && !proofs?.length)
    return 'Its requester did not sign in for it in time.';
  return approval && !decision && !glassBroken
    ? 'Nobody answered in time.'
    : 'It was not started in time.';
}

function AskAgainLinks({ session }: { session: Session }) {
  const links = useSessionLinks();
  const { id, state, mode, error } = session;
  const link = (
    label: string,
    variant: 'primary' | 'secondary',
    href = links.again(id),
  ) => (
    <ButtonLink href={href} variant={variant}>
      {label}
    </ButtonLink>
  );
  if (error?.code === 'target-changed')
    return link('Ask again for a current pod', 'primary');
  // A quota, a policy or a full cluster would stop the next copy too, and a live session makes no pod.
  if (
    mode === 'copy' &&
    (error?.code === 'cluster-refused' || error?.code === 'start-failed')
  )
    return (
      <>
        {link(
          'Ask for a live session instead',
          'primary',
          links.again(id, 'live'),
        )}
        {link('Ask for a copy again', 'secondary')}
      </>
    );
  return !error && (state === 'ended' || state === 'ending')
    ? link('Ask again with more', 'secondary')
    : link('Ask again', 'primary');
}
