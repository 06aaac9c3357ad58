import { useApi } from '@backstage/core-plugin-api';
import { Select } from '@backstage/ui';
import {
  quarterOf,
  quarterSchema,
  spanOf,
  type Report,
} from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from '../api/BreakglassApi';
import { useApiQuery } from '../api/useApiQuery';
import { Downloads } from '../display/Downloads';
import { Aside, Mono, Panel } from '../display/layout';
import { LoadStatus } from '../display/Notice';
import { formatMoment, formatWait } from '../display/time';
import { keysToPin } from '../evidence/keysToPin';
import { useAddressFilters } from '../filters/useAddressFilters';
import styles from './report.module.css';
import { ReportTables } from './ReportTables';
import { WeeklyChart } from './WeeklyChart';

const quartersOffered = 12;

export function ReportPage() {
  const api = useApi(breakglassApiRef);
  const { search, set } = useAddressFilters();
  const recent = recentQuarters();
  const quarter = quarterSchema.catch(recent[0]).parse(search.get('quarter'));
  const query = useApiQuery({
    key: ['report', quarter],
    load: () => api.report(quarter),
  });
  const report = query.value;

  return (
    <>
      <Panel
        title="Quarterly report"
        badge={
          <Select
            aria-label="Quarter"
            className={styles.quarter}
            value={quarter}
            onChange={key => set('quarter', String(key))}
            options={[...new Set([...recent, quarter])].map(id => ({
              id,
              label: id,
            }))}
          />
        }
      >
        <LoadStatus what="report" of={query} />
        {report && <Summary report={report} />}
      </Panel>
      {report && (
        <>
          <WeeklyChart weeks={report.byWeek} />
          <ReportTables report={report} />
        </>
      )}
    </>
  );
}

function Summary({ report }: { report: Report }) {
  const api = useApi(breakglassApiRef);
  const { quarter, totals, timeToApproval: wait, lateReviews } = report;
  const figures = [
    {
      name: 'Sessions',
      value: totals.sessions,
      detail: `Requests: ${totals.requests}, with ${totals.denied} denied and ${totals.lapsed} lapsed`,
    },
    {
      name: 'Median time to approval',
      value: wait ? formatWait(wait.medianSeconds) : '–',
      detail: wait
        ? `90% within ${formatWait(wait.p90Seconds)}; the longest ${formatWait(wait.longestSeconds)}`
        : 'Nothing was approved',
    },
    {
      name: 'Broken glass',
      value: report.brokenGlass.length,
      detail: `Started: ${totals.glassBroken}`,
    },
    {
      name: 'Reviews over 24 hours',
      value: lateReviews.over24Hours,
      detail: `Over 72 hours: ${lateReviews.over72Hours}`,
    },
    {
      name: 'Not anchored',
      value: report.notAnchored.length,
      detail: 'Recordings that no log vouches for',
    },
  ];
  return (
    <>
      <dl className={styles.figures}>
        {figures.map(({ name, value, detail }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd className={styles.figure}>{value}</dd>
            <dd>{detail}</dd>
          </div>
        ))}
      </dl>
      <Downloads
        files={[
          ...(['csv', 'json'] as const).map(format => ({
            label: format.toUpperCase(),
            name: `breakglass-report-${quarter}.${format}`,
            load: () => api.reportFile(quarter, format),
          })),
          {
            label: 'Manifests and audit chain',
            name: `breakglass-export-${quarter}.tar.gz`,
            load: () => api.quarterExport(quarter),
          },
          keysToPin(api),
        ]}
      />
      <Aside>
        Sessions asked for in this quarter, in UTC, as of{' '}
        {formatMoment(report.generatedAt)}. The figures are the portal's own.
        The manifests and the audit chain can be checked without it, by{' '}
        <Mono>breakglass verify --quarter {quarter}</Mono>.
      </Aside>
    </>
  );
}

/** The present one first. */
function recentQuarters(): string[] {
  const quarters = [quarterOf(Date.now())];
  while (quarters.length < quartersOffered)
    quarters.push(quarterOf(spanOf(quarters.at(-1)!).from - 1));
  return quarters;
}
