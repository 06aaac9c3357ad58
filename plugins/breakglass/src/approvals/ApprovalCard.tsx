import { useApi } from '@backstage/core-plugin-api';
import { Flex, Text, TextAreaField } from '@backstage/ui';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { noteLength } from '../api/noteLength';
import { useAttempt } from '../api/useAttempt';
import { ActionButton } from '../display/ActionButton';
import { Choices, Halves, Panel } from '../display/layout';
import { Notice } from '../display/Notice';
import { SignInNotice } from '../proof/SignInNotice';
import type { SignIn } from '../proof/useSignIn';
import { shortName } from '../sessions/names';
import { SessionFacts } from '../sessions/SessionDetails';
import { TermsList } from '../sessions/TermsPanel';
import type { SessionActions } from '../sessions/useSessionAction';
import { TimeToLapse } from './TimeToLapse';

/** Everything that a second person vouches for, above the buttons that do it. */
export function ApprovalCard({
  session,
  actions,
  signIn,
}: {
  session: Session;
  actions: SessionActions;
  signIn: SignIn;
}) {
  const api = useApi(breakglassApiRef);
  const [note, setNote] = useState('');
  const denying = useAttempt();
  const requester = shortName(session.requester);
  const decide = (answer: 'approve' | 'deny') =>
    actions.run(answer, () =>
      api[answer](session.id, { note: note.trim() || undefined }),
    );

  return (
    <Panel title={`${requester} asks for your approval`}>
      <TimeToLapse session={session} />
      {session.sensitive && (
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
      <TextAreaField
        label="Note"
        secondaryLabel="Optional"
        rows={2}
        maxLength={noteLength}
        placeholder={`${requester} sees this. If you deny, say what to ask for instead.`}
        value={note}
        onChange={setNote}
      />
      <SignInNotice session={session} signIn={signIn} />
      <Choices>
        <ActionButton
          size="medium"
          attempt={signIn.attempt}
          isDisabled={denying.pending}
          failed="Your approval was not recorded"
          onAction={async () =>
            session.signIn ? signIn.begin(note.trim()) : decide('approve')
          }
        >
          {session.signIn ? 'Sign in to approve' : 'Approve'}
        </ActionButton>
        <ActionButton
          size="medium"
          variant="secondary"
          destructive
          attempt={denying}
          isDisabled={signIn.attempt.pending}
          failed="Your denial was not recorded"
          onAction={() => decide('deny')}
        >
          Deny
        </ActionButton>
      </Choices>
    </Panel>
  );
}

function describeSecrets({ volumeAccess, processAccess }: Session): string {
  return [
    volumeAccess && 'every key of the Secrets that the app mounts',
    processAccess &&
      "the app's environment variables, files and service account token",
  ]
    .filter(Boolean)
    .join(', and ');
}

function describeEnding({ mode, restart, pod }: Session): string {
  if (mode === 'copy')
    return `Ending it restarts nothing: ${pod} is not touched.`;
  return restart
    ? `Ending it restarts ${pod}, unless that is unsafe or the requester turns it off.`
    : `Ending it does not restart ${pod}.`;
}
