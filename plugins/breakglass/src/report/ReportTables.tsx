import { Flex } from '@backstage/ui';
import type {
  BrokenGlass,
  Report,
} from '@tower/plugin-breakglass-common/internal';
import { Aside, Halves, Inline, Panel, Verbatim } from '../display/layout';
import { Pill } from '../display/Pill';
import { PlainTable, type PlainTableProps } from '../display/PlainTable';
import { formatWait } from '../display/time';
import { shortName } from '../sessions/names';
import { TierPill } from '../sessions/TierPill';
import { FewApprovers, Unanswered } from './AttentionTables';
import { countColumns } from './countColumns';
import { sessionColumns } from './sessionColumns';

const nothingAsked = 'Nothing was asked for.';

export function ReportTables({ report }: { report: Report }) {
  return (
    <>
      <Section
        stacks
        name="Broken glass"
        rows={report.brokenGlass}
        columns={[
          ...sessionColumns,
          { label: 'Reason', cell: row => <Verbatim>{row.reason}</Verbatim> },
          { label: 'Review', cell: glass => <ReviewOf {...glass} /> },
        ]}
        empty="Nobody broke the glass."
      />
      <Section
        stacks
        name="Recordings not anchored"
        rows={report.notAnchored}
        columns={[
          ...sessionColumns,
          { label: 'Why', cell: ({ why }) => <Verbatim>{why}</Verbatim> },
        ]}
        empty="None."
      />
      <Halves>
        <Unanswered {...report} when="in this quarter" />
        <FewApprovers {...report} />
      </Halves>
      <Section
        name="By person"
        rows={report.byPerson}
        columns={[
          { label: 'Person', cell: ({ person }) => shortName(person) },
          ...countColumns,
        ]}
        empty={nothingAsked}
      />
      <Section
        name="By app"
        rows={report.byApp}
        columns={[
          { label: 'App', cell: ({ entityRef }) => shortName(entityRef) },
          ...countColumns,
        ]}
        empty={nothingAsked}
      />
      <Halves>
        <Section
          name="By tier"
          rows={report.byTier}
          columns={[
            { label: 'Tier', cell: ({ tier }) => <TierPill tier={tier} /> },
            { label: 'Sessions', numeric: true, cell: row => row.sessions },
            { label: 'Sensitive', numeric: true, cell: row => row.sensitive },
            { label: 'Requests', numeric: true, cell: row => row.requests },
          ]}
          empty={nothingAsked}
        />
        <Section
          name="Approvers"
          rows={report.approvers}
          columns={[
            { label: 'Person', cell: ({ person }) => shortName(person) },
            { label: 'Approved', numeric: true, cell: row => row.approved },
            { label: 'Denied', numeric: true, cell: row => row.denied },
            {
              label: 'Median',
              numeric: true,
              cell: ({ medianSeconds }) =>
                medianSeconds === undefined ? '–' : formatWait(medianSeconds),
            },
          ]}
          empty="Nobody approved or denied anything."
        />
      </Halves>
    </>
  );
}

function Section<Row>(props: PlainTableProps<Row>) {
  return (
    <Panel title={props.name}>
      <PlainTable {...props} />
    </Panel>
  );
}

function ReviewOf({ state, review, hoursToReview = 0 }: BrokenGlass) {
  if (state === 'refused') return <>Refused, so there is none</>;
  const wait = `${hoursToReview.toFixed(1)} hours`;
  const late = [72, 24].find(hours => hoursToReview > hours);
  return (
    <Flex direction="column" gap="1">
      <Inline>
        {!review && <Pill tone="warning">Due</Pill>}
        {review?.verdict === 'ok' && <Pill tone="success">Signed off</Pill>}
        {review?.verdict === 'concern' && <Pill tone="danger">Concern</Pill>}
        {late && <Pill tone="danger">Over {late} hours</Pill>}
      </Inline>
      <Aside>
        {review ? `${shortName(review.by)}, after ${wait}` : `For ${wait}`}
      </Aside>
    </Flex>
  );
}
