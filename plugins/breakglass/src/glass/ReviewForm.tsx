import { useApi } from '@backstage/core-plugin-api';
import type { Review, Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt } from '../api/useAttempt';
import { ActionButton } from '../display/ActionButton';
import { Answer } from '../display/Answer';
import { Aside, Choices } from '../display/layout';
import { isBlank, NoteField } from '../display/NoteField';
import type { SessionActions } from '../sessions/useSessionAction';

interface ReviewFormProps {
  session: Session;
  actions: SessionActions;
  /** A concern can be raised even if the recording cannot be played. */
  maySignOff: boolean;
  note: string;
  setNote(note: string): void;
}

export function ReviewForm({
  session,
  actions,
  maySignOff,
  note,
  setNote,
}: ReviewFormProps) {
  const api = useApi(breakglassApiRef);
  const [tried, setTried] = useState(false);
  const signing = useAttempt();
  const objecting = useAttempt();

  async function give(verdict: Review['verdict']) {
    setTried(true);
    signing.dismiss();
    objecting.dismiss();
    if (isBlank(note)) return;
    await actions.run('review', () =>
      api.review(session.id, { verdict, note }),
    );
    setNote('');
  }

  return (
    <>
      <NoteField
        label="What did you see?"
        placeholder="Did what was done fit the reason?"
        value={note}
        onChange={setNote}
        isReadOnly={signing.pending || objecting.pending}
        validationBehavior="aria"
        ifBlank={tried ? 'A verdict needs a note.' : undefined}
      />
      {session.actions.includes('review') ? (
        <>
          <Choices>
            <ActionButton
              size="medium"
              isDisabled={!maySignOff || objecting.pending}
              attempt={signing}
              failed="You have not signed off"
              onAction={() => give('ok')}
            >
              Sign off
            </ActionButton>
            <ActionButton
              size="medium"
              variant="secondary"
              destructive
              isDisabled={signing.pending}
              attempt={objecting}
              failed="Your concern was not recorded"
              onAction={() => give('concern')}
            >
              Raise a concern
            </ActionButton>
          </Choices>
          <Aside>
            {!maySignOff && 'Play the recording to its end to sign off. '}A
            verdict cannot be changed.
          </Aside>
        </>
      ) : (
        <Answer
          status="warning"
          title="Your verdict was not recorded"
          dismiss="Discard my note"
          onDismiss={() => setNote('')}
        >
          {session.review
            ? 'Only the first verdict counts.'
            : 'You may no longer review this session.'}{' '}
          If what you wrote still matters, copy it and tell an admin.
        </Answer>
      )}
    </>
  );
}
