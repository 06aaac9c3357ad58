import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import {
  formatBytes,
  runningStates,
  type RecordingStatus,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { useContext } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { LockOut } from '../api/lockOut';
import { Downloads, type Download } from '../display/Downloads';
import { Aside, Fact, Facts, Mono, Panel } from '../display/layout';
import { Pill } from '../display/Pill';
import {
  formatDay,
  formatMoment,
  formatWait,
  secondsBetween,
} from '../display/time';
import type { WatchedSession } from '../sessions/useSession';
import { keysToPin } from './keysToPin';
import { QuarantineButton } from './QuarantineButton';
import { RecordingNotice, whyClosed } from './RecordingNotice';

const coverage: Record<NonNullable<RecordingStatus['indexed']>, string> = {
  all: 'Its commands, its activity and its output.',
  commands: 'Its commands, its destinations and the names of its programs.',
  partial: 'Its commands and activity, and only the first part of its output.',
  failed: 'Not in full: it could not be read as text. It can still be played.',
};

/** The portal's own word on a recording, and its files once it is sealed. Only the player checks anything. */
export function EvidencePanel({
  watched,
  cast,
}: {
  watched: WatchedSession;
  /** Beside the player: the recording, checked as it is read. */
  cast?: () => Promise<Blob>;
}) {
  const api = useApi(breakglassApiRef);
  const { session } = watched;
  const { id, recording } = session;
  const lock = useContext(LockOut);
  if (!recording || lock) return null;
  const isSealed = Boolean(recording.sha256);
  const mayQuarantine = session.actions.includes('quarantine');
  if (!isSealed && !runningStates.includes(session.state) && !mayQuarantine)
    return null;

  const manifestOnly = whyClosed(session) !== undefined;
  const files: Download[] = [
    {
      label: manifestOnly ? 'Manifest' : 'Evidence archive',
      name: `breakglass-${id}${manifestOnly ? '-manifest' : ''}.tar.gz`,
      load: () => api.archive(id, { manifestOnly }),
    },
    ...(cast
      ? [{ label: 'Cast', name: `breakglass-${id}.cast`, load: cast }]
      : []),
    keysToPin(api),
  ];

  return (
    <Panel
      title="Evidence"
      badge={
        isSealed &&
        !recording.anchored && <Pill tone="warning">Not anchored</Pill>
      }
    >
      {isSealed && <SealFacts session={session} recording={recording} />}
      {!isSealed && recording.quarantine && (
        <RecordingNotice session={session} />
      )}
      {!isSealed && !recording.quarantine && (
        <Text as="p">
          The recording is sealed when the session ends. If it has caught a
          secret, {mayQuarantine ? 'you can' : 'an admin can'} quarantine it
          now.
        </Text>
      )}
      <Downloads files={isSealed ? files : []}>
        <QuarantineButton watched={watched} />
      </Downloads>
      {isSealed && (
        <Aside>
          This is the portal's own record. To check a download without trusting
          the portal, run <Mono>breakglass verify</Mono> with keys that you
          pinned once and had confirmed by their owners.
        </Aside>
      )}
    </Panel>
  );
}

function SealFacts({
  session,
  recording,
}: {
  session: Session;
  recording: RecordingStatus;
}) {
  const { sha256, bytes, indexed } = recording;
  const [name, retention] = describeRetention(recording);
  return (
    <Facts>
      <Fact name="Anchor">{describeAnchor(session, recording)}</Fact>
      <Fact name={name}>{retention}</Fact>
      <Fact name="Size">{bytes && formatBytes(bytes)}</Fact>
      <Fact name="SHA-256">
        <Mono>{sha256}</Mono>
      </Fact>
      <Fact name="Searchable">{indexed && coverage[indexed]}</Fact>
    </Facts>
  );
}

/** Only a lock that the bucket has confirmed promises a date. */
function describeRetention({
  retainedUntil,
  lockedUntil,
  lock,
  expired,
}: RecordingStatus): [name: string, text?: string] {
  const expiry = retainedUntil && formatDay(retainedUntil);
  if (expired) return ['Expired', expiry];
  const expires = expiry ? ` The portal stops offering it on ${expiry}.` : '';
  if (lock === 'confirmed') {
    const until = lockedUntil ? formatDay(lockedUntil) : expiry;
    return [
      'Retained until',
      `${until}, by the bucket's lock.${until === expiry ? '' : expires}`,
    ];
  }
  return [
    'Retention',
    lock === 'none'
      ? `The bucket has no lock, so the recording could be deleted at any time.${expires}`
      : `Lock not confirmed: the portal could not learn whether the bucket protects this recording.${expires}`,
  ];
}

function describeAnchor(
  { endedAt }: Session,
  { anchored, anchoredAt, whyNotAnchored }: RecordingStatus,
): string {
  if (!anchored)
    return `No log vouches for it yet. ${whyNotAnchored ?? 'The portal is anchoring it.'}`;
  if (!anchoredAt || !endedAt) return 'Anchored.';
  const delay = formatWait(secondsBetween(endedAt, anchoredAt));
  return `Anchored ${formatMoment(anchoredAt)}, ${delay} after the session ended.`;
}
