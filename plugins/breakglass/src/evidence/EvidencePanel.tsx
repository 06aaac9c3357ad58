import { useApi } from '@backstage/core-plugin-api';
import type {
  RecordingStatus,
  Session,
} from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { formatBytes } from '../display/amounts';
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
import { whyClosed } from './RecordingNotice';

const coverage: Record<NonNullable<RecordingStatus['indexed']>, string> = {
  all: 'Its commands and its output.',
  commands: 'Its commands only.',
  partial: 'Its commands, and only the first part of its output.',
  failed: 'Not in full: it could not be read as text. It can still be played.',
};

/** The portal's own word on a sealed recording, and its files. Only the player checks anything. */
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
  if (!recording?.sha256) return null;
  const { sha256, bytes, retainedUntil, indexed, expired } = recording;

  const manifestOnly = whyClosed(session) !== undefined;
  const files: Download[] = [
    {
      label: manifestOnly ? 'Manifest' : 'Evidence archive',
      name: `breakglass-${id}${manifestOnly ? '-manifest' : ''}.tar.gz`,
      load: () => api.archive(id, { manifestOnly }),
    },
  ];
  if (cast)
    files.push({ label: 'Cast', name: `breakglass-${id}.cast`, load: cast });

  return (
    <Panel
      title="Evidence"
      badge={!recording.anchored && <Pill tone="warning">Not anchored</Pill>}
    >
      <Facts>
        <Fact name="Anchor">{describeAnchor(session, recording)}</Fact>
        <Fact name={expired ? 'Expired' : 'Kept until'}>
          {retainedUntil && formatDay(retainedUntil)}
        </Fact>
        <Fact name="Size">{bytes && formatBytes(bytes)}</Fact>
        <Fact name="SHA-256">
          <Mono>{sha256}</Mono>
        </Fact>
        <Fact name="Searchable">{indexed && coverage[indexed]}</Fact>
      </Facts>
      <Downloads files={[...files, keysToPin(api)]}>
        <QuarantineButton watched={watched} />
      </Downloads>
      <Aside>
        This is the portal's own record. To check a download without trusting
        the portal, run <Mono>breakglass verify</Mono> with keys that you pinned
        once and had confirmed by their owners.
      </Aside>
    </Panel>
  );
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
