import {
  failureOf,
  type Failure,
  type Session,
  type SessionAction,
} from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import type { WatchedSession } from './useSession';

export interface SessionActions {
  /** The last one that failed, for when its button has gone. */
  failed?: Failure & { action: SessionAction };
  /** The `onAction` of a session's button. It rejects as the call does. */
  run(action: SessionAction, call: () => Promise<Session>): Promise<Session>;
  dismiss(): void;
}

/** Keeps a session's page true to what its buttons have done. */
export function useSessionAction({
  replace,
  refresh,
}: WatchedSession): SessionActions {
  const [failed, setFailed] = useState<SessionActions['failed']>();
  return {
    failed,
    async run(action, call) {
      setFailed(undefined);
      try {
        const session = await call();
        replace(session);
        return session;
      } catch (error) {
        setFailed({ action, ...failureOf(error) });
        refresh();
        throw error;
      }
    },
    dismiss: () => setFailed(undefined),
  };
}
