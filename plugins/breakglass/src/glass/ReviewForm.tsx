import { useApi } from '@backstage/core-plugin-api';
import { TextAreaField } from '@backstage/ui';
import type { Review, Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { noteLength } from '../api/noteLength';
import { useAttempt } from '../api/useAttempt';
import { ActionButton } from '../display/ActionButton';
import { Aside, Choices } from '../display/layout';
import type { SessionActions } from '../sessions/useSessionAction';

interface ReviewFormProps {
  session: Session;
  actions: SessionActions;
  /** A concern can be raised even if the recording cannot be played. */
  maySignOff: boolean;
}

export function ReviewForm({ session, actions, maySignOff }: ReviewFormProps) {
  const api = useApi(breakglassApiRef);
  const [note, setNote] = useState('');
  const [tried, setTried] = useState(false);
  const signing = useAttempt();
  const objecting = useAttempt();

  async function give(verdict: Review['verdict']) {
    setTried(true);
    signing.dismiss();
    objecting.dismiss();
    if (note.trim())
      await actions.run('review', () =>
        api.review(session.id, { verdict, note }),
      );
  }

  return (
    <>
      <TextAreaField
        label="What did you see?"
        rows={2}
        maxLength={noteLength}
        placeholder="Did what was done fit the reason?"
        value={note}
        onChange={setNote}
        validationBehavior="aria"
        validate={text =>
          tried && !text.trim() ? 'A verdict needs a note.' : undefined
        }
      />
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
        {!maySignOff && 'Play the recording to its end to sign off. '}A verdict
        cannot be changed.
      </Aside>
    </>
  );
}
