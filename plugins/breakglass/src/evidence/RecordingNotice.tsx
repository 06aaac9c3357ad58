import type { Session } from '@tower/plugin-breakglass-common/internal';
import { useContext } from 'react';
import { LockOut } from '../api/lockOut';
import { Verbatim } from '../display/layout';
import { Notice } from '../display/Notice';
import { formatDay, formatMoment } from '../display/time';
import { shortName } from '../sessions/names';

/** Why the user cannot play a sealed recording, if they cannot. */
export function whyClosed({
  recording,
  actions,
}: Session): 'expired' | 'not-allowed' | undefined {
  if (recording?.expired) return 'expired';
  return actions.includes('play') ? undefined : 'not-allowed';
}

/** Says that a sealed recording has expired, is quarantined, or is closed to the user. */
export function RecordingNotice({ session }: { session: Session }) {
  const { retainedUntil, quarantine } = session.recording ?? {};
  const closed = whyClosed(session);
  const lock = useContext(LockOut);
  if (closed === 'expired')
    return (
      <Notice status="info" title="The recording has expired">
        {retainedUntil && `That was on ${formatDay(retainedUntil)}. `}
        It can no longer be played or searched. Its manifest and its timeline
        remain.
      </Notice>
    );
  if (quarantine)
    return (
      <Notice status="warning" title="The recording is quarantined">
        Only admins can open it, and search does not find it. The reason, from{' '}
        {shortName(quarantine.by)} on {formatMoment(quarantine.at)}:<br />
        <Verbatim>{quarantine.reason}</Verbatim>
      </Notice>
    );
  if (!closed || lock) return null;
  return (
    <Notice status="info" title="The recording is not open to you">
      {session.sensitive &&
        'This session could read secrets, so only admins and its requester, approver and reviewer can play it. '}
      You can download its manifest.
    </Notice>
  );
}
