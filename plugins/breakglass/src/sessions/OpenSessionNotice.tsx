import { ButtonLink } from '@backstage/ui';
import {
  waitingStates,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { Notice } from '../display/Notice';
import { podOf, titleOf } from './names';
import { useOpenSessions } from './useOpenSessions';
import { useSessionLinks } from './useSessionLinks';

/** Leads to each of the user's open sessions. */
export function OpenSessionNotice() {
  const sessions = useOpenSessions().value?.items ?? [];
  return (
    <>
      {sessions.map(session => (
        <OpenSession key={session.id} session={session} />
      ))}
    </>
  );
}

export function OpenSession({
  session,
  isInTheWay,
}: {
  session: Session;
  /** Of the request that the user is writing. */
  isInTheWay?: boolean;
}) {
  const links = useSessionLinks();
  const waits = waitingStates.includes(session.state);
  const remedy = waits
    ? 'Cancel it before you ask for another here.'
    : 'End it before you ask for another, or ask for more from its terminal.';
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
      {podOf(session)}. {isInTheWay && remedy}
    </Notice>
  );
}
