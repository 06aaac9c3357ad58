import type { Failure } from '@tower/plugin-breakglass-common/internal';
import { Verbatim } from '../display/layout';
import { Notice } from '../display/Notice';

export function LockedOutNotice({ lock }: { lock: Failure }) {
  return (
    <Notice status="warning" title="You are locked out of break-glass">
      <Verbatim>{lock.message}</Verbatim>
      <br />
      Until an admin lifts the lock, you can only look at your own sessions.
    </Notice>
  );
}
