import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import type { Session, Tally } from '@tower/plugin-breakglass-common/internal';
import { Link } from 'react-router-dom';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { Aside, Fact, Facts, Mono, Panel } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { useSessionLinks } from '../sessions/useSessionLinks';
import styles from './evidence.module.css';
import { whyClosed } from './RecordingNotice';

const hasSummary = (session: Session) =>
  session.state === 'ended' &&
  Boolean(session.recording?.sha256) &&
  !whyClosed(session);

/** A reviewer finds the same in the review's own panel. */
export function ActivityPanel({ session }: { session: Session }) {
  if (session.actions.includes('review')) return null;
  const summary = <ActivitySummary session={session} />;
  return hasSummary(session) && !session.whyNoActivity ? (
    <Panel title="What it did">{summary}</Panel>
  ) : (
    summary
  );
}

/** What a session that has ended ran, reached and was refused, for whoever may play it. */
export function ActivitySummary({ session }: { session: Session }) {
  if (session.whyNoActivity)
    return (
      <Notice status="warning" title="Activity is not on record">
        {session.whyNoActivity} Only the terminal shows what was done.
      </Notice>
    );
  return hasSummary(session) ? <Summary sessionId={session.id} /> : null;
}

function Summary({ sessionId }: { sessionId: string }) {
  const api = useApi(breakglassApiRef);
  const query = useApiQuery({
    key: ['activity', sessionId],
    load: () => api.activitySummary(sessionId),
  });
  const summary = query.value;
  if (!summary) return <LoadStatus what="activity" of={query} />;
  const list = (tally: Tally, none?: string) =>
    tally.items.length > 0 ? (
      <TallyList sessionId={sessionId} tally={tally} />
    ) : (
      none
    );
  return (
    <>
      <Facts>
        <Fact name="Programs">{list(summary.programs, 'None')}</Fact>
        <Fact name="Destinations">{list(summary.destinations, 'None')}</Fact>
        <Fact name="Transfers">{list(summary.transfers)}</Fact>
        <Fact name="As the app">{list(summary.asApp)}</Fact>
        <Fact name="Refused">{list(summary.refusals, 'Nothing')}</Fact>
      </Facts>
      <Aside>
        From the kernel, not from the screen. Each leads to its first moment in
        the recording. What the shell does by itself, such as reading a file
        with a builtin, is only in the terminal.
      </Aside>
    </>
  );
}

function TallyList({ sessionId, tally }: { sessionId: string; tally: Tally }) {
  const links = useSessionLinks();
  return (
    <ul className={styles.tally}>
      {tally.items.map(({ text, count, seconds }) => (
        <li key={text}>
          <Link to={links.recording(sessionId, seconds)}>
            <Mono>{text}</Mono>
            {count > 1 && ` ×${count.toLocaleString()}`}
          </Link>
        </li>
      ))}
      {tally.more > 0 && (
        <li>
          <Text weight="bold">
            and {tally.more.toLocaleString()} more, in the player's Activity
          </Text>
        </li>
      )}
    </ul>
  );
}
