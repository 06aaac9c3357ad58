import { useApi } from '@backstage/core-plugin-api';
import { Button, Text } from '@backstage/ui';
import type {
  Session,
  SessionEvent,
  SessionEventPage,
} from '@tower/plugin-breakglass-common/internal';
import { useRef } from 'react';
import useUpdateEffect from 'react-use/esm/useUpdateEffect';
import { breakglassApiRef } from '../api/BreakglassApi';
import { liveList, useApiQuery } from '../api/useApiQuery';
import { Aside, Inline, Panel, Verbatim } from '../display/layout';
import { LoadStatus } from '../display/Notice';
import { formatInstant } from '../display/time';
import { describeEvent, remarkOf } from '../sessions/describeEvent';
import { shortName } from '../sessions/names';
import styles from './sessionPage.module.css';

export function Timeline({ session }: { session: Session }) {
  const api = useApi(breakglassApiRef);
  const pagesWanted = useRef(1);
  async function load(): Promise<SessionEventPage> {
    let { items, nextCursor } = await api.events(session.id);
    for (let read = 1; nextCursor && read < pagesWanted.current; read += 1) {
      const page = await api.events(session.id, nextCursor);
      items = [...items, ...page.items];
      nextCursor = page.nextCursor;
    }
    return { items, nextCursor };
  }
  const query = useApiQuery({ key: ['events', session.id], load, ...liveList });
  const { value, refresh, invalidate } = query;
  useUpdateEffect(invalidate, [session.state, session.reviewDue]);

  const visitors = [
    ...new Set(
      value?.items
        .filter(isRefusedVisit)
        .flatMap(({ actor }) => (actor ? shortName(actor) : [])),
    ),
  ];

  function showMore() {
    pagesWanted.current += 1;
    refresh();
  }

  return (
    <Panel title="Timeline">
      <LoadStatus what="timeline" of={query} />
      {value && (
        <ol className={styles.timeline}>
          {value.items
            .filter(event => !isRefusedVisit(event))
            .map((event, index) => {
              const remark = remarkOf(event);
              return (
                <li key={index}>
                  <time dateTime={event.at}>{formatInstant(event.at)}</time>
                  <div>
                    <Text as="p">{describeEvent(event)}</Text>
                    {remark && (
                      <Text as="p" color="secondary">
                        <Verbatim>{remark}</Verbatim>
                      </Text>
                    )}
                  </div>
                </li>
              );
            })}
        </ol>
      )}
      {visitors.length > 0 && (
        <Aside>
          Followed a link to this session, and may not see it:{' '}
          {visitors.join(', ')}.
        </Aside>
      )}
      {value?.nextCursor && (
        <Inline>
          <Button variant="secondary" onPress={showMore}>
            Show later events
          </Button>
        </Inline>
      )}
    </Panel>
  );
}

/** An alarm's link goes to everyone, and a line for each visit would bury the rest. */
function isRefusedVisit({ type, details }: SessionEvent): boolean {
  return type === 'refusal' && details.deed === 'see';
}
