import { useApi } from '@backstage/core-plugin-api';
import { Text } from '@backstage/ui';
import type { SearchHit } from '@tower/plugin-breakglass-common/internal';
import { Link } from 'react-router-dom';
import { breakglassApiRef } from '../api/BreakglassApi';
import { firstFilled } from '../api/pages';
import { useApiQuery } from '../api/useApiQuery';
import { Aside, Mono } from '../display/layout';
import { LoadStatus } from '../display/Notice';
import { Pager } from '../display/Pager';
import { Pill } from '../display/Pill';
import { formatDuration, formatMoment } from '../display/time';
import { shortName } from '../sessions/names';
import { useSessionLinks } from '../sessions/useSessionLinks';
import styles from './search.module.css';

export function SearchResults({
  q,
  component,
  commandsOnly,
  trail,
  onTurn,
}: {
  q: string;
  component: string;
  commandsOnly: boolean;
  trail: string[];
  onTurn(trail: string[]): void;
}) {
  const api = useApi(breakglassApiRef);
  const from = trail.at(-1);
  const asked = {
    q,
    entityRef: component || undefined,
    commandsOnly,
    limit: 25,
  };
  const query = useApiQuery({
    key: ['search', asked, from],
    load: () => firstFilled(from, cursor => api.search({ ...asked, cursor })),
  });
  const page = query.value;

  return (
    <>
      <LoadStatus what="results" of={query} />
      {page?.items.length === 0 && (
        <Text as="p" role="status">
          {trail.length > 0
            ? 'There are no older matches.'
            : 'No recording that you may play matches.'}
        </Text>
      )}
      {page && page.items.length > 0 && (
        <ol aria-label="Results" className={styles.hits}>
          {page.items.map((hit, index) => (
            <Hit key={index} hit={hit} q={q} />
          ))}
        </ol>
      )}
      <Pager trail={trail} older={page?.nextCursor} onChange={onTurn} />
    </>
  );
}

const kindNames: Record<SearchHit['kind'], string> = {
  command: 'Command',
  output: 'Output',
  program: 'Program',
  destination: 'Destination',
};

function Hit({ hit, q }: { hit: SearchHit; q: string }) {
  const links = useSessionLinks();
  return (
    <li>
      <Link
        className={styles.hit}
        to={links.recording(hit.sessionId, hit.seconds)}
        state={{ line: hit.text.replace(/^…|…$/g, '') }}
      >
        <div>
          <Mono>{marked(hit.text, q)}</Mono>
          <Aside>
            {shortName(hit.requester)} on {shortName(hit.entityRef)} (
            {hit.namespace}), {formatMoment(hit.at)}, at{' '}
            {formatDuration(hit.seconds)}
            {hit.repeats && `, printed ${hit.repeats.toLocaleString()} times`}
          </Aside>
        </div>
        <Pill tone={hit.kind === 'output' ? 'neutral' : 'info'}>
          {kindNames[hit.kind]}
        </Pill>
      </Link>
    </li>
  );
}

function marked(text: string, q: string) {
  const words = q
    .trim()
    .split(/\s+/)
    .map(word => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // With one group in the pattern, the matches are the odd pieces.
  return text
    .split(new RegExp(`(${words.join('|')})`, 'i'))
    .map((piece, index) =>
      index % 2 ? <mark key={index}>{piece}</mark> : piece,
    );
}
