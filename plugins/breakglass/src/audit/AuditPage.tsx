import { useApi } from '@backstage/core-plugin-api';
import { Select, Text, TextField } from '@backstage/ui';
import {
  auditQuerySchema,
  type AuditPage as Page,
  type AuditQuery,
} from '@tower/plugin-breakglass-common/internal';
import { useState } from 'react';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { Aside, Mono, Panel } from '../display/layout';
import { LoadStatus, Notice } from '../display/Notice';
import { Pager } from '../display/Pager';
import { PlainTable } from '../display/PlainTable';
import { formatInstant } from '../display/time';
import { FilterBar } from '../filters/FilterBar';
import { NameFilter } from '../filters/NameFilter';
import { useAddressFilters } from '../filters/useAddressFilters';
import { eventTypes } from '../sessions/describeEvent';
import { auditColumns } from './auditColumns';

const filterSchema = auditQuerySchema
  .pick({ type: true, actor: true, sessionId: true })
  .strip();

export function AuditPage() {
  const { search, text, select } = useAddressFilters();
  const filter = filterSchema.safeParse(Object.fromEntries(search)).data;
  return (
    <Panel title="Audit trail">
      <FilterBar>
        <Select
          label="Event"
          {...select(
            'type',
            eventTypes.map(id => ({ id, label: id })),
          )}
        />
        <NameFilter label="Person" {...text('actor')} />
        <TextField
          label="Session"
          placeholder="Its id, or the first 8 characters"
          {...text('sessionId')}
        />
      </FilterBar>
      {filter ? (
        <Events key={String(search)} {...filter} />
      ) : (
        <Notice status="warning" title="These filters are not valid">
          Give at least the first 8 characters of a session's id, as the table
          shows them.
        </Notice>
      )}
    </Panel>
  );
}

function Events({ type, actor, sessionId }: AuditQuery) {
  const api = useApi(breakglassApiRef);
  const [trail, setTrail] = useState<string[]>([]);
  const asked = { type, actor, sessionId, limit: 25, cursor: trail.at(-1) };
  const query = useApiQuery({
    key: ['audit', asked],
    load: () => api.audit(asked),
  });
  const page = query.value;

  if (!page) return <LoadStatus what="audit trail" of={query} />;
  return (
    <>
      <Text as="p">{describeHead(page)}</Text>
      <PlainTable
        stacks
        name="Events"
        columns={auditColumns}
        rows={page.items}
        empty="No event matches."
      />
      <Pager trail={trail} older={page.nextCursor} onChange={setTrail} />
      <Aside>
        A refusal, a search or a look at the report that is repeated within ten
        minutes is one event. This page does not check the chain. To check it,
        download a quarter's export from the report and run{' '}
        <Mono>breakglass verify-audit</Mono>.
      </Aside>
    </>
  );
}

function describeHead({ anchored }: Page): string {
  return anchored
    ? `The portal anchored the chain up to event ${anchored.seq}, ${formatInstant(anchored.at)}. No log vouches for later events yet.`
    : 'The chain is not anchored: no log vouches for these events yet.';
}
