import {
  isPassing,
  type Session,
  type SessionAction,
} from '@tower/plugin-breakglass-common/internal';
import { AttemptFailure } from '../display/AttemptFailure';
import type { SessionActions } from './useSessionAction';

/** The buttons that go with the panel that holds them. The others' forms stay, and say it themselves. */
export const notDone = {
  attest: 'Your sign-in was not accepted',
  cancel: 'The request was not cancelled',
  start: 'The session did not start',
  extend: 'The session was not extended',
  end: 'The session was not ended',
} as const satisfies Partial<Record<SessionAction, string>>;

/** Why a button did not work, where the session has moved on and taken the button away. */
export function ActionFailure({
  session,
  actions: { failed, dismiss },
}: {
  session: Session;
  actions: SessionActions;
}) {
  const title = Object.entries(notDone).find(
    ([action]) => action === failed?.action,
  )?.[1];
  if (!failed || !title || session.actions.includes(failed.action)) return null;
  // An outage was shown beside the button, and is old news by now.
  if (isPassing(failed) || failed.message === session.error?.message)
    return null;
  return (
    <AttemptFailure title={title} attempt={{ failure: failed, dismiss }} />
  );
}
