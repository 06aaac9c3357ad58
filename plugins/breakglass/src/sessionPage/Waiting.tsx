import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import type {
  Session,
  SessionState,
} from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useMe } from '../api/useMe';
import { DecisionNotice } from '../approvals/DecisionNotice';
import { NoAnswer } from '../approvals/NoAnswer';
import { TimeToLapse } from '../approvals/TimeToLapse';
import { ActionButton, type ActionProps } from '../display/ActionButton';
import { ActionDialog } from '../display/ActionDialog';
import { Choices, Panel } from '../display/layout';
import { Notice } from '../display/Notice';
import type { GlassBreaker } from '../glass/useGlassBreaker';
import { SignInNotice } from '../proof/SignInNotice';
import type { Attestation } from '../proof/useAttestation';
import { notDone } from '../sessions/ActionFailure';
import { shortName } from '../sessions/names';
import type { SessionActions } from '../sessions/useSessionAction';

const titles: Partial<Record<SessionState, string>> = {
  unproved: "Waiting for the requester's sign-in",
  requested: 'Waiting for approval',
  approved: 'Ready to start',
};

interface WaitingProps {
  session: Session;
  actions: SessionActions;
  breaker: GlassBreaker;
  attestation: Attestation;
  start: Required<ActionProps>;
}

export function Waiting({
  session,
  actions,
  breaker,
  attestation: { signIn, attempt: attesting },
  start,
}: WaitingProps) {
  const api = useApi(breakglassApiRef);
  const own = useMe() === session.requester;
  const requester = shortName(session.requester);
  const canCancel = session.actions.includes('cancel');
  const canStart = session.actions.includes('start');
  const canAttest = session.actions.includes('attest');
  const title = canAttest ? 'Confirm that it is you' : titles[session.state];
  const cancel = () => actions.run('cancel', () => api.cancel(session.id));

  return (
    <Panel
      title={
        session.state === 'approved' && !own && !canStart
          ? `Waiting for ${requester} to start`
          : (title ?? 'Waiting')
      }
    >
      <DecisionNotice decision={session.decision} />
      {session.state === 'requested' && (
        <Text as="p">
          Another owner of the component, or an admin, must approve this
          request.{own && " If it is urgent, send them this page's link."}
        </Text>
      )}
      {session.verdicts?.map(
        ({ hook, outcome, message }) =>
          outcome === 'require-approval' && (
            <Notice
              key={hook}
              status="info"
              title={`${hook} requires approval`}
            >
              {message}
            </Notice>
          ),
      )}
      {own && session.via === 'cli' && !canAttest && (
        <Text as="p">
          You can go back to your terminal, which starts the session by itself.
        </Text>
      )}
      {canAttest && (
        <Text as="p">
          {session.glassBroken
            ? 'The alarm has been raised. The session starts once you have signed in.'
            : 'Nobody is asked to approve until you have signed in.'}
        </Text>
      )}
      <SignInNotice session={session} signIn={signIn} />
      <TimeToLapse session={session} />
      {session.state === 'approved' &&
        session.error &&
        !start.attempt.failure && (
          <Notice status="warning" title="The last start failed">
            {session.error.message}
            {canStart && ' No shell was opened, so you can press Start again.'}
          </Notice>
        )}
      {(canAttest || canStart || canCancel) && (
        <Choices>
          {canAttest && (
            <ActionButton
              size="medium"
              attempt={attesting}
              failed={notDone.attest}
              onAction={async () => signIn.begin()}
            >
              Sign in to confirm
            </ActionButton>
          )}
          {canStart && (
            <ActionButton size="medium" {...start}>
              Start session
            </ActionButton>
          )}
          {canCancel && own && (
            <ActionButton
              size="medium"
              variant="secondary"
              failed={notDone.cancel}
              onAction={cancel}
            >
              Cancel request
            </ActionButton>
          )}
          {canCancel && !own && (
            <ActionDialog
              trigger={{ children: 'Cancel request', size: 'medium' }}
              title={`Cancel ${requester}'s request?`}
              yes="Cancel it"
              no="Keep it"
              failed={notDone.cancel}
              onAction={cancel}
            >
              <Text as="p">
                {requester} is told that you did, and would have to ask again.
              </Text>
            </ActionDialog>
          )}
        </Choices>
      )}
      {own && canCancel && session.state === 'requested' && (
        <NoAnswer session={session} breaker={breaker} />
      )}
    </Panel>
  );
}
