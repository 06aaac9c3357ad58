import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Pill } from '../display/Pill';
import { TierPill } from './TierPill';

/** What sets a session apart. */
export function Marks({ session }: { session: Session }) {
  return (
    <>
      <TierPill tier={session.tier} />
      {session.sensitive && <Pill tone="warning">Sensitive</Pill>}
      {session.processControl && <Pill tone="danger">Process control</Pill>}
      {session.glassBroken && <Pill tone="danger">Broken glass</Pill>}
      {session.reviewDue && <Pill tone="warning">Review due</Pill>}
      {session.recording?.quarantine && <Pill tone="danger">Quarantined</Pill>}
      {session.review?.verdict === 'concern' && (
        <Pill tone="danger">Concern</Pill>
      )}
    </>
  );
}
