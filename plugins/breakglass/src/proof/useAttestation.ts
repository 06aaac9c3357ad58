import { useApi } from '@backstage/core-plugin-api';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useAttempt, type Attempt } from '../api/useAttempt';
import type { SessionActions } from '../sessions/useSessionAction';
import { useSignIn, type SignIn } from './useSignIn';

export interface Attestation {
  signIn: SignIn;
  attempt: Attempt;
}

/** A requester's sign-in for their own request. One that needs nobody else is then started. */
export function useAttestation(
  session: Session,
  actions: SessionActions,
  start: () => void,
): Attestation {
  const api = useApi(breakglassApiRef);
  const attempt = useAttempt();
  const signIn = useSignIn(session, token => {
    if (!session.signIn || !session.actions.includes('attest')) return;
    attempt.run(async () => {
      const proved = await actions.run('attest', () =>
        api.attest(session.id, token),
      );
      if (proved.actions.includes('start')) start();
    });
  });
  return { signIn, attempt };
}
