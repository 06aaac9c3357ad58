import { ButtonLink, Text } from '@backstage/ui';
import { RiPlayFill } from '@remixicon/react';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Inline, Panel, Verbatim } from '../display/layout';
import { Notice } from '../display/Notice';
import { formatMoment } from '../display/time';
import { ActivitySummary } from '../evidence/ActivityPanel';
import { whyClosed } from '../evidence/RecordingNotice';
import { shortName } from '../sessions/names';
import type { SessionActions } from '../sessions/useSessionAction';
import { useSessionLinks } from '../sessions/useSessionLinks';
import { useUnsentNote } from '../sessions/useUnsentNote';
import { ReviewForm } from './ReviewForm';

interface ReviewPanelProps {
  session: Session;
  actions: SessionActions;
  /** Present on the player's page, even if no player could open. */
  playback?: { finished: boolean };
}

/** A broken glass's verdict, or the way to give it. */
export function ReviewPanel({ session, actions, playback }: ReviewPanelProps) {
  const links = useSessionLinks();
  const [note, setNote] = useUnsentNote('review', session.id);
  const { review, recording } = session;
  if (!session.glassBroken) return null;

  const mayReview = session.actions.includes('review');
  const needsPlaying = recording && !recording.expired;
  const playsFirst =
    mayReview &&
    needsPlaying &&
    recording.sha256 &&
    !whyClosed(session) &&
    !playback;
  const hasUnsent = note !== '' && note.trim() !== review?.note;

  return (
    <Panel title={review ? 'Review' : 'A review is due'}>
      <Text as="p">
        {shortName(session.requester)} broke the glass, so nobody approved this
        session.
        {!recording &&
          session.endedAt &&
          ' It never started, so there is no recording to play.'}
      </Text>
      {mayReview && <ActivitySummary session={session} />}
      {review && <Verdict {...review} />}
      {!review && !mayReview && (
        <Text as="p" color="secondary">
          Another owner or admin must review it once it is over.
        </Text>
      )}
      {playsFirst && (
        <Inline>
          <ButtonLink
            href={links.recording(session.id)}
            iconStart={<RiPlayFill />}
          >
            Play and review
          </ButtonLink>
        </Inline>
      )}
      {mayReview && needsPlaying && !playsFirst && !playback && (
        <Text as="p" color="secondary">
          {recording.sha256
            ? 'Its recording is not open to you, so only someone else can sign off.'
            : 'Its recording is not sealed yet.'}
        </Text>
      )}
      {(mayReview ? !playsFirst : hasUnsent) && (
        <ReviewForm
          session={session}
          actions={actions}
          maySignOff={!needsPlaying || Boolean(playback?.finished)}
          note={note}
          setNote={setNote}
        />
      )}
    </Panel>
  );
}

function Verdict({ verdict, by, at, note }: NonNullable<Session['review']>) {
  const fine = verdict === 'ok';
  return (
    <Notice
      status={fine ? 'success' : 'warning'}
      title={`${shortName(by)} ${fine ? 'signed off' : 'raised a concern'}, ${formatMoment(at)}`}
    >
      <Verbatim>{note}</Verbatim>
    </Notice>
  );
}
