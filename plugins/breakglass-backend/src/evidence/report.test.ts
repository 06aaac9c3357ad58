import { eachDatabase, newSession } from '../__testUtils__/databases';
import { openEvidence } from '../__testUtils__/evidence';
import { hours, iso, seconds } from '../clock';
import { toRow } from '../sessions/rows';
import { reportOf } from './report';
import { reportCsv } from './reportCsv';

const start = Date.parse('2027-01-01T00:00:00Z');
const [asker, approver] = ['user:default/developer', 'user:default/teammate'];
const flight = { tier: 'flight', entityRef: 'component:default/ledger' };
const decided = (approved, after) => ({
  ...flight,
  decision: { approved, by: approver, at: iso(start + after * seconds) },
});
const glass = (reason, after?) => ({
  ...flight,
  glassBroken: true,
  reason,
  review: after && {
    verdict: 'ok',
    note: '+1',
    by: approver,
    at: iso(start + after),
  },
});

it.each(eachDatabase)(
  'on %s, the median of two waits lies between them',
  async database => {
    const lab = await openEvidence(database);
    for (const after of [6, 43])
      await lab.store.create(
        newSession({ createdAt: start, ...decided(true, after) }),
        {},
      );
    expect(await reportOf(lab.ports, '2027-Q1')).toMatchObject({
      timeToApproval: { medianSeconds: 24.5, longestSeconds: 43 },
      approvers: [{ medianSeconds: 24.5 }],
    });
  },
);

describe.each(eachDatabase)('the report on %s', database => {
  let report;
  beforeAll(async () => {
    const lab = await openEvidence(database);
    const sealed = { versionId: '1', sha256: 'a', bytes: 1 };
    const rows = [
      { createdAt: start - 1 },
      { createdAt: Date.parse('2027-04-01T00:00:00Z') },
      {
        createdAt: Date.parse('2027-04-01T00:00:00Z') - 1,
        requester: approver,
        volumeAccess: true,
      },
      // More than one read takes, all in the same millisecond.
      ...Array.from({ length: 250 }, () => ({ sealed, anchoredAt: start })),
      { sealed },
      ...[10, 20, 90].map(after => decided(true, after)),
      { ...decided(false, 5), state: 'denied', startedAt: undefined },
      glass('=cmd()|"/c calc"!A1', 24 * hours),
      glass('a;=1+1\n@channel 数据库', 24 * hours + 1),
      glass('never reviewed'),
    ];
    for (const row of rows)
      await lab.db('sessions').insert(
        toRow(
          newSession({
            state: 'ended',
            requester: asker,
            createdAt: start,
            startedAt: start,
            ...row,
          }),
        ),
      );
    await lab.audit.record({
      type: 'alarm',
      sessionId: 'refused',
      details: { requester: asker, reason: 'locked out' },
    });
    report = await reportOf(lab.ports, '2027-Q1');
  });

  it("counts the quarter's sessions by person, app, tier and week", () => {
    expect(report.totals).toEqual({
      requests: 259,
      sessions: 258,
      ground: 252,
      flight: 6,
      sensitive: 1,
      glassBroken: 3,
      denied: 1,
      lapsed: 0,
    });
    const sessions = list => list.map(each => each.sessions);
    expect(sessions(report.byPerson)).toEqual([257, 1]);
    expect(sessions(report.byApp)).toEqual([252, 6]);
    expect(sessions(report.byTier)).toEqual([252, 6]);
    expect(sessions(report.byWeek)).toEqual([257, ...Array(11).fill(0), 1]);
  });

  it('has the approvers, the late reviews, a refused glass, and what is not anchored', () => {
    expect(report.approvers).toEqual([
      { person: approver, approved: 3, denied: 1, medianSeconds: 20 },
    ]);
    expect(report.timeToApproval).toEqual({
      medianSeconds: 20,
      p90Seconds: 90,
      longestSeconds: 90,
    });
    expect(report.lateReviews).toEqual({ over24Hours: 2, over72Hours: 1 });
    expect(report.brokenGlass.map(each => each.state)).toEqual([
      'ended',
      'ended',
      'ended',
      'refused',
    ]);
    expect(report.notAnchored).toEqual([
      expect.objectContaining({
        why: expect.stringContaining('no anchor key'),
      }),
    ]);
  });

  it("keeps people's words as text in the CSV", () => {
    const csv = reportCsv(report);
    expect(csv).toMatch(/^\ufeff"section","quarter",/);
    expect(csv).toContain(`,"'=cmd()|""/c calc""!A1",24,"${approver}",`);
    expect(csv).toContain(`,"a;=1+1\n@channel 数据库",24.1,`);
    expect(csv).toContain(`,"ok","'+1",`);
  });
});
