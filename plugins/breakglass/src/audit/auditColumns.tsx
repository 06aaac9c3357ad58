import { Link } from '@backstage/ui';
import type { ChainedEvent } from '@tower/plugin-breakglass-common/internal';
import { Mono } from '../display/layout';
import { Pill, type Tone } from '../display/Pill';
import type { Column } from '../display/PlainTable';
import { formatInstant } from '../display/time';
import { describeEvent } from '../sessions/describeEvent';
import { shortName } from '../sessions/names';
import { useSessionLinks } from '../sessions/useSessionLinks';
import styles from './audit.module.css';

const tones: Record<string, Tone | undefined> = {
  alarm: 'danger',
  'review-escalation': 'danger',
  drift: 'danger',
  'proxy-open': 'danger',
  quarantine: 'warning',
  refusal: 'warning',
  lock: 'warning',
};

export const auditColumns: Column<ChainedEvent>[] = [
  { label: 'No.', cell: ({ seq }) => seq },
  {
    label: 'Time',
    cell: ({ at }) => (
      <time dateTime={at} className={styles.whole}>
        {formatInstant(at)}
      </time>
    ),
  },
  {
    label: 'Event',
    cell: ({ type }) => <Pill tone={tones[type] ?? 'neutral'}>{type}</Pill>,
  },
  {
    label: 'Person',
    cell: ({ actor }) => (
      <span className={styles.whole}>
        {actor ? shortName(actor) : 'the portal'}
      </span>
    ),
  },
  {
    label: 'Session',
    cell: ({ sessionId }) => sessionId && <SessionLink id={sessionId} />,
  },
  {
    label: 'Details',
    cell: event => (
      <>
        {describeEvent(event)}
        {detailsOf(event.details)}
      </>
    ),
  },
];

function SessionLink({ id }: { id: string }) {
  return <Link href={useSessionLinks().session(id)}>{id.slice(0, 8)}</Link>;
}

function detailsOf(details: ChainedEvent['details']) {
  const entries = Object.entries(details);
  if (entries.length === 0) return null;
  return (
    <details className={styles.details}>
      <summary>
        {entries.length} field{entries.length > 1 && 's'}
      </summary>
      {/* As JSON, so that a value cannot pass for a further field. */}
      <Mono>
        {entries
          .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
          .join('\n')}
      </Mono>
    </details>
  );
}
