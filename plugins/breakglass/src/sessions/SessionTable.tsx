import { useApi } from '@backstage/core-plugin-api';
import { Table, Text, useBreakpoint } from '@backstage/ui';
import type { SessionQuery } from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { firstFilled } from '../api/pages';
import { liveList, useApiQuery } from '../api/useApiQuery';
import { LoadStatus } from '../display/Notice';
import { Pager } from '../display/Pager';
import { narrowColumns, wideColumns } from './sessionColumns';
import { useSessionLinks } from './useSessionLinks';

interface SessionTableProps {
  /** Give the table a new key when this changes, to start from the first page. */
  filter: SessionQuery;
  /** What to say when nothing matches. */
  empty: string;
  pageSize?: number;
  /** For a table that has half the page. */
  narrow?: boolean;
}

export function SessionTable({
  filter,
  empty,
  pageSize = 20,
  narrow,
}: SessionTableProps) {
  const api = useApi(breakglassApiRef);
  const links = useSessionLinks();
  const wide = useBreakpoint().up('md') && !narrow;
  const columns = wide ? wideColumns : narrowColumns;
  const [trail, setTrail] = useState<string[]>([]);

  const asked = { ...filter, limit: pageSize };
  const from = trail.at(-1);
  const query = useApiQuery({
    key: ['sessions', asked, from],
    load: () => firstFilled(from, cursor => api.sessions({ ...asked, cursor })),
    ...liveList,
  });
  const page = query.value;

  return (
    <>
      <LoadStatus what="sessions" of={query} />
      {page?.items.length === 0 && (
        <Text as="p" color="secondary">
          {trail.length > 0 ? 'There are no older sessions.' : empty}
        </Text>
      )}
      {page && page.items.length > 0 && (
        <Table
          key={String(wide)}
          columnConfig={columns}
          data={page.items}
          pagination={{ type: 'none' }}
          rowConfig={{ getHref: session => links.session(session.id) }}
        />
      )}
      <Pager trail={trail} older={page?.nextCursor} onChange={setTrail} />
    </>
  );
}
