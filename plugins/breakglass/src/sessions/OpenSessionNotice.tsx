import { ButtonLink } from '@backstage/ui';
import {
  waitingStates,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { Notice } from '../display/Notice';
import { podOf, titleOf } from './names';
import { useOpenSession } from './useOpenSession';
import { useSessionLinks } from './useSessionLinks';

/** Leads to the user's one open session, if there is one. */
export function OpenSessionNotice() {
  const session = useOpenSession().value?.items[0];
  return session ? <OpenSession session={session} /> : null;
}

export function OpenSession({ session }: { session: Session }) {
  const links = useSessionLinks();
  const waits = waitingStates.includes(session.state);
  return (
    <Notice
      status="info"
      title={`You have ${waits ? 'a waiting request' : 'an open session'} on ${titleOf(session)}`}
      action={
        <ButtonLink href={links.session(session.id)}>
          Go to your session
        </ButtonLink>
      }
    >
      {podOf(session)}. {waits ? 'Cancel' : 'End'} it before you ask for
      another.
    </Notice>
  );
}
