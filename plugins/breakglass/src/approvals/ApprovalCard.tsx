import { Flex, Text } from '@backstage/ui';
import {
  describeCover,
  listed,
  readsApp,
  transfers,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { ActionButton } from '../display/ActionButton';
import { Choices, Halves, Panel, Verbatim } from '../display/layout';
import { NoteField } from '../display/NoteField';
import { Notice } from '../display/Notice';
import { SignInNotice } from '../proof/SignInNotice';
import { shortName } from '../sessions/names';
import { SessionFacts } from '../sessions/SessionDetails';
import { TermsList } from '../sessions/TermsPanel';
import { Additions } from './Additions';
import { notRecorded, Overtaken } from './Overtaken';
import { TimeToLapse } from './TimeToLapse';
import type { Deciding } from './useDecision';

/** Everything that a second person vouches for, above the buttons that do it. */
export function ApprovalCard({
  session,
  deciding,
}: {
  session: Session;
  deciding: Deciding;
}) {
  const requester = shortName(session.requester);
  const isOpen = deciding.stage === 'open';
  return (
    <Panel
      title={`${requester} ${isOpen ? 'asks' : 'asked'} for your approval`}
    >
      <TimeToLapse session={session} />
      <Additions session={session} />
      {session.processControl && !session.hold && (
        <Notice status="danger" title="This session can act as the app">
          {requester} could stop the app, change its files and memory, and use
          its Unix sockets. It is not read-only.
        </Notice>
      )}
      {transfers(session) && (
        <Notice status="warning" title="Data can leave without being recorded">
          {requester} could {describeTransfers(session)}.
        </Notice>
      )}
      {session.via === 'action' && (
        <Notice status="warning" title="An agent asked for this">
          It came as an action, from an agent or a plugin that acts as{' '}
          {requester}. That may then run any command on these terms, and keep
          what it reads.
        </Notice>
      )}
      {readsApp(session) && (
        <Notice status="warning" title="This session can read secrets">
          {requester} could read {describeSecrets(session)}.
        </Notice>
      )}
      <Halves>
        <SessionFacts session={session} />
        <Flex direction="column" gap="3">
          <TermsList terms={session} notices={session.notices} />
        </Flex>
      </Halves>
      <Text as="p" weight="bold">
        {describeEnding(session)}
      </Text>
      <Text as="p">{describeCover(session)}</Text>
      {session.cover !== 'none' && session.sources && (
        <details>
          <summary>What there is to read in this pod</summary>
          <ul>
            {session.sources.map(source => (
              <li key={source}>
                <Verbatim>{source}</Verbatim>
              </li>
            ))}
          </ul>
        </details>
      )}
      <NoteField
        label="Note"
        secondaryLabel="Optional"
        placeholder={`${requester} sees this. If you deny, say what to ask for instead.`}
        isReadOnly={
          deciding.attempts.approve.pending || deciding.attempts.deny.pending
        }
        value={deciding.note}
        onChange={deciding.setNote}
      />
      <SignInNotice session={session} signIn={deciding.signIn} />
      {isOpen ? (
        <Answers session={session} deciding={deciding} />
      ) : (
        <Overtaken session={session} deciding={deciding} />
      )}
    </Panel>
  );
}

function Answers({
  session,
  deciding: { attempts, press },
}: {
  session: Session;
  deciding: Deciding;
}) {
  return (
    <Choices>
      <ActionButton
        size="medium"
        isDisabled={attempts.deny.pending}
        attempt={attempts.approve}
        failed={notRecorded.approve}
        onAction={() => press('approve')}
      >
        {session.signIn ? 'Sign in to approve' : 'Approve'}
      </ActionButton>
      <ActionButton
        size="medium"
        variant="secondary"
        destructive
        isDisabled={attempts.approve.pending}
        attempt={attempts.deny}
        failed={notRecorded.deny}
        onAction={() => press('deny')}
      >
        Deny
      </ActionButton>
    </Choices>
  );
}

function describeSecrets({
  volumeAccess,
  processAccess,
  hold,
}: Session): string {
  return [
    volumeAccess && 'every key of the Secrets that the app mounts',
    processAccess &&
      (hold
        ? "the app's environment variables and files"
        : "the app's environment variables, files and service account token"),
  ]
    .filter(Boolean)
    .join(', and ');
}

function describeTransfers({
  downloads,
  forwarding,
  destinations,
}: Session): string {
  return [
    downloads && 'download any file that the shell can read',
    forwarding && `connect to ${listed(destinations)} from their own machine`,
  ]
    .filter(Boolean)
    .join(', and ');
}

function describeEnding({ mode, restart, pod }: Session): string {
  if (mode === 'copy')
    return `Ending it restarts nothing: ${pod} is not touched.`;
  return restart
    ? `Ending it restarts ${pod}, unless a disruption budget forbids it, it is otherwise unsafe, or the requester turns that off.`
    : `Ending it does not restart ${pod}.`;
}
