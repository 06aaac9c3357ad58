import type {
  ConnectionState,
  TerminalConnection,
} from '@tower/plugin-breakglass-common/internal';
import { useEffect } from 'react';
import useBeforeUnload from 'react-use/esm/useBeforeUnload';
import useLatest from 'react-use/esm/useLatest';
import { useSessionLinks } from '../sessions/useSessionLinks';
import { setLeftSession } from './leftSession';

/** A session ends soon after its terminal is left. So the browser asks first, and other pages then lead back. */
export function useLeaveGuard(
  id: string,
  connection: TerminalConnection | undefined,
  { phase }: ConnectionState,
): void {
  const holdsSession = !['replaced', 'refused', 'ended'].includes(phase);
  useBeforeUnload(holdsSession, 'The session ends soon after you leave.');

  useEffect(() => {
    if (phase === 'live') setLeftSession(undefined);
  }, [phase]);

  const href = useSessionLinks().session(id);
  const holds = useLatest(holdsSession);
  useEffect(() => {
    function leave() {
      const returnBy = connection?.returnBy;
      if (holds.current && returnBy) setLeftSession({ id, href, returnBy });
    }
    window.addEventListener('pagehide', leave);
    return () => {
      window.removeEventListener('pagehide', leave);
      leave();
    };
  }, [id, href, connection, holds]);
}
