import type { Report } from '@tower/plugin-breakglass-common/internal';
import { stringify } from 'csv-stringify/sync';

const columns = [
  ...['section', 'quarter', 'week', 'person', 'entityRef', 'tier'],
  ...['requests', 'sessions', 'ground', 'flight', 'sensitive', 'glassBroken'],
  ...['approved', 'denied', 'lapsed'],
  ...['medianSeconds', 'p90Seconds', 'longestSeconds'],
  ...['over24Hours', 'over72Hours'],
  ...['sessionId', 'at', 'requester', 'cluster', 'namespace', 'state'],
  ...['reason', 'hoursToReview'],
  ...['review.by', 'review.at', 'review.verdict', 'review.note', 'why'],
  ...['owners', 'admins'],
];

/** One table, which a spreadsheet can filter by `section`. Sections and columns have the JSON's names. */
export function reportCsv({
  quarter,
  generatedAt,
  ...sections
}: Report): string {
  const rows = Object.entries(sections).flatMap(([section, content]) =>
    [content ?? []].flat().map(row => ({ section, quarter, ...row })),
  );
  return stringify(rows, {
    columns,
    header: true,
    // Without the mark, Excel reads the file in a legacy code page.
    bom: true,
    record_delimiter: 'windows',
    escape_formulas: true,
    // A spreadsheet that splits on semicolons or tabs must not find a formula in the middle of a reason.
    quoted_string: true,
  });
}
