import { useApi } from '@backstage/core-plugin-api';
import { ButtonLink } from '@backstage/ui';
import {
  failureOf,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { Inline } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { EvidencePanel } from '../evidence/EvidencePanel';
import { RecordingNotice, whyClosed } from '../evidence/RecordingNotice';
import { ReviewPanel } from '../glass/ReviewPanel';
import type { WatchedSession } from '../sessions/useSession';
import { useSessionAction } from '../sessions/useSessionAction';
import { useSessionLinks } from '../sessions/useSessionLinks';
import { CheckedRecording } from './CheckedRecording';
import { judgeEvidence } from './verdicts';

export function RecordingView(watched: WatchedSession) {
  const { session } = watched;
  const links = useSessionLinks();

  function content() {
    if (!session.recording?.sha256)
      return (
        <Notice status="info" title="There is no recording to play">
          A recording can be played once its session has ended and it is sealed.
        </Notice>
      );
    return (
      <>
        <RecordingNotice session={session} />
        {whyClosed(session) ? (
          <EvidencePanel watched={watched} />
        ) : (
          <OpenRecording watched={watched} />
        )}
      </>
    );
  }

  return (
    <>
      {content()}
      <Inline>
        <ButtonLink variant="secondary" href={links.session(session.id)}>
          Back to the session
        </ButtonLink>
      </Inline>
    </>
  );
}

function OpenRecording({ watched }: { watched: WatchedSession }) {
  const { session } = watched;
  const actions = useSessionAction(watched);
  const query = useEvidence(session);
  const { value: evidence, failure } = query;
  if (evidence && 'manifest' in evidence)
    // Another recording must not inherit what was hashed of this one.
    return (
      <CheckedRecording
        key={JSON.stringify(evidence.manifest.recording)}
        watched={watched}
        {...evidence}
      />
    );

  const status = <LoadStatus what="manifest" of={query} />;
  if (!evidence && !failure) return status;
  return (
    <>
      {evidence && (
        <Notice status="danger" title="The manifest check failed">
          {evidence.problem} Nothing can be checked against it, so nothing is
          played. Tell an admin.
        </Notice>
      )}
      {status}
      <ReviewPanel
        session={session}
        actions={actions}
        playback={{ finished: false }}
      />
      <EvidencePanel watched={watched} />
    </>
  );
}

function useEvidence({ id, recording }: Session) {
  const api = useApi(breakglassApiRef);
  async function load() {
    const signed = api.manifest(id);
    const trust = api.trust().then(
      value => ({ value }),
      error => ({ failure: failureOf(error) }),
    );
    return judgeEvidence(id, await signed, await trust);
  }
  const query = useApiQuery({ key: ['evidence', id], load });
  // The bundles can arrive while the recording plays.
  useUpdateEffect(query.refresh, [recording?.anchored]);
  return query;
}
