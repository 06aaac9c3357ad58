import { useApi } from '@backstage/core-plugin-api';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt, type Attempt } from '../api/useAttempt';
import { useMe } from '../api/useMe';
import { useSignIn, type SignIn } from '../proof/useSignIn';
import type { SessionActions } from '../sessions/useSessionAction';
import { useUnsentNote } from '../sessions/useUnsentNote';

type Answer = 'approve' | 'deny';

/** An approver's answer in the making. */
export interface Deciding {
  /** `overtaken`: the request stopped waiting while this person was answering it, and they have yet to be told. */
  stage: 'open' | 'overtaken' | 'none';
  note: string;
  setNote(note: string): void;
  /** What they last pressed. */
  pressed?: Answer;
  attempts: Record<Answer, Attempt>;
  signIn: SignIn;
  press(answer: Answer): Promise<void>;
  /** Forgets the note and the press. */
  drop(): void;
}

export function useDecision(
  session: Session,
  actions: SessionActions,
): Deciding {
  const api = useApi(breakglassApiRef);
  const me = useMe();
  const [note, setNote] = useUnsentNote('decision', session.id);
  const [pressed, setPressed] = useState<Answer>();
  const attempts = { approve: useAttempt(), deny: useAttempt() };
  const { id, decision } = session;
  const isOpen = session.actions.includes('approve');
  const isOthers = me !== undefined && me !== session.requester;

  function drop() {
    setNote('');
    setPressed(undefined);
  }

  async function send(answer: Answer, proof?: { token: string }) {
    await actions.run(answer, () =>
      api[answer](id, { note: note.trim() || undefined, ...proof }),
    );
    drop();
  }

  const signIn = useSignIn(session, token => {
    if (session.actions.includes('attest')) return;
    setPressed('approve');
    // Where no sign-in is needed any token would do, and a link could approve for whoever follows it.
    if (isOpen && session.signIn)
      attempts.approve.run(() => send('approve', { token }));
  });

  // As when the answer to the press was lost on its way back.
  const wasRecorded =
    decision !== undefined &&
    decision.by === me &&
    (decision.note ?? '') === note.trim() &&
    decision.approved === (pressed ? pressed === 'approve' : decision.approved);
  const isOvertaken = isOthers && Boolean(pressed ?? note) && !wasRecorded;
  const otherwise = isOvertaken ? 'overtaken' : 'none';
  return {
    stage: isOpen ? 'open' : otherwise,
    note,
    setNote,
    pressed,
    attempts,
    signIn,
    async press(answer) {
      setPressed(answer);
      attempts[answer === 'approve' ? 'deny' : 'approve'].dismiss();
      if (answer === 'approve' && session.signIn) signIn.begin();
      else await send(answer);
    },
    drop,
  };
}
