import { useApi } from '@backstage/core-plugin-api';
import type { Manifest } from '@tower/plugin-breakglass-common/internal';
import { useEffect, useRef, useState, useSyncExternalStore } from 'react';
import { useLocation, useSearchParams } from 'react-router-dom';
import { z } from 'zod';
import { breakglassApiRef } from '../api/BreakglassApi';
import { Halves } from '../display/layout';
import { ActivityPanel } from '../evidence/ActivityPanel';
import { EvidencePanel } from '../evidence/EvidencePanel';
import { ManifestPanel } from '../evidence/ManifestPanel';
import { ReviewPanel } from '../glass/ReviewPanel';
import type { WatchedSession } from '../sessions/useSession';
import { useSessionAction } from '../sessions/useSessionAction';
import { Checks } from './Checks';
import { Player } from './Player';
import { Recording } from './Recording';
import { Transcript } from './Transcript';
import { judgeHash, type Verdict } from './verdicts';

interface CheckedRecordingProps {
  watched: WatchedSession;
  manifest: Manifest;
  signature: Verdict;
  log: Verdict;
}

/** What a search hit leaves in the history's state. Its text may be a secret, so it is not in the address. */
const hitSchema = z.object({ line: z.string() });

/** The player, under the checks of what it plays. */
export function CheckedRecording({
  watched,
  manifest,
  signature,
  log,
}: CheckedRecordingProps) {
  const { session } = watched;
  const api = useApi(breakglassApiRef);
  const actions = useSessionAction(watched);
  const [recording] = useState(() => new Recording(api, manifest));
  const hashing = useSyncExternalStore(recording.subscribe, recording.hashing);
  const [finished, setFinished] = useState(false);
  const startAt = Number.parseFloat(useSearchParams()[0].get('t') ?? '');
  const hit = hitSchema.safeParse(useLocation().state).data;

  const leaving = useRef(new AbortController());
  useEffect(() => {
    const controller = new AbortController();
    leaving.current = controller;
    return () => controller.abort();
  }, []);

  async function cast(): Promise<Blob> {
    // A browser may keep blobs on disk.
    const chunks: Blob[] = [];
    await recording.download(leaving.current.signal, chunk =>
      chunks.push(new Blob([chunk])),
    );
    return new Blob(chunks, { type: 'application/x-asciicast' });
  }

  return (
    <>
      <Checks
        hash={judgeHash(hashing, recording.file)}
        signature={signature}
        log={log}
        progress={hashing.bytesRead && hashing.bytesRead / recording.file.bytes}
        checkWhole={() => recording.checkWhole(leaving.current.signal)}
      />
      <Player
        source={recording}
        manifest={manifest}
        startAt={Number.isNaN(startAt) ? undefined : startAt}
        line={hit?.line}
        onFinished={() => setFinished(true)}
      />
      <ActivityPanel session={session} />
      <ReviewPanel
        session={session}
        actions={actions}
        playback={{ finished }}
      />
      <Transcript sessionId={session.id} />
      <Halves>
        <ManifestPanel
          manifest={manifest}
          isSigned={signature.status === 'passed'}
        />
        <EvidencePanel watched={watched} cast={cast} />
      </Halves>
    </>
  );
}
