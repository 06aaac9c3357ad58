import {
  isSensitive,
  spanOf,
  type BrokenGlass,
  type Counts,
  type Report,
  type ReportedSession,
} from '@tower/plugin-breakglass-common/internal';
import type { AuditLog } from '../audit/AuditLog';
import { days, hours, iso, seconds, type Clock } from '../clock';
import { wentUnanswered, type SessionSummary } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import { whyNotAnchored } from './Anchoring';
import type { ApproverSurvey } from '../survey/ApproverSurvey';

interface ReportDeps {
  store: SessionStore;
  audit: AuditLog;
  approverSurvey: ApproverSurvey;
  settings: Settings;
  clock: Clock;
}

const week = 7 * days;

const noCounts = (): Counts => ({
  requests: 0,
  sessions: 0,
  ground: 0,
  flight: 0,
  sensitive: 0,
  glassBroken: 0,
});

function count(counts: Counts, session: SessionSummary): void {
  counts.requests++;
  if (session.startedAt === undefined) return;
  counts.sessions++;
  counts[session.tier]++;
  if (isSensitive(session)) counts.sensitive++;
  if (session.glassBroken) counts.glassBroken++;
}

function entryOf<Key, Value>(
  map: Map<Key, Value>,
  key: Key,
  make: () => Value,
) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}

const busiestFirst = (counts: Map<string, Counts>) =>
  [...counts].sort(
    ([a, ofA], [b, ofB]) => ofB.sessions - ofA.sessions || a.localeCompare(b),
  );

/** By nearest rank. */
function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.ceil(share * sorted.length) - 1];
}

function median(values: number[]): number | undefined {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return sorted.length > 0
    ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2
    : undefined;
}

export function toReportedSession(session: SessionSummary): ReportedSession {
  const { id, createdAt, requester, entityRef, cluster, namespace } = session;
  const at = iso(createdAt);
  return { sessionId: id, at, requester, entityRef, cluster, namespace };
}

/** It holds nothing from inside a recording. */
export async function reportOf(
  { store, audit, approverSurvey, settings, clock }: ReportDeps,
  quarter: string,
): Promise<Report> {
  const span = spanOf(quarter);
  const now = clock();
  const totals = { ...noCounts(), denied: 0, lapsed: 0 };
  const byWeek = Array.from(
    { length: Math.ceil((span.until - span.from) / week) },
    (_, index) => ({
      week: iso(span.from + index * week).slice(0, 10),
      ...noCounts(),
    }),
  );
  const byTier = { ground: noCounts(), flight: noCounts() };
  const byPerson = new Map<string, Counts>();
  const byApp = new Map<string, Counts>();
  const approvers = new Map<string, { waits: number[]; denied: number }>();
  const broken: BrokenGlass[] = [];
  const notAnchored: Report['notAnchored'] = [];
  const unanswered: ReportedSession[] = [];
  const surveyed = approverSurvey.recent();

  for await (const session of store.createdWithin(span)) {
    const { state, createdAt, decision, review, reason } = session;
    for (const counts of [
      totals,
      byWeek[Math.floor((createdAt - span.from) / week)],
      byTier[session.tier],
      entryOf(byPerson, session.requester, noCounts),
      entryOf(byApp, session.entityRef, noCounts),
    ])
      count(counts, session);
    if (state === 'denied' || state === 'lapsed') totals[state]++;
    if (wentUnanswered(session)) unanswered.push(toReportedSession(session));

    if (decision) {
      const approver = entryOf(approvers, decision.by, () => ({
        waits: [],
        denied: 0,
      }));
      const wait = Math.round((Date.parse(decision.at) - createdAt) / seconds);
      if (decision.approved) approver.waits.push(wait);
      else approver.denied++;
    }
    if (session.glassBroken) {
      const waited = (review ? Date.parse(review.at) : now) - createdAt;
      // Up, so that a review which is a minute late counts as late.
      const hoursToReview = Math.ceil((10 * waited) / hours) / 10;
      broken.push({
        ...toReportedSession(session),
        reason,
        state,
        review,
        hoursToReview,
      });
    }
    if (session.sealed && !session.anchoredAt)
      notAnchored.push({
        ...toReportedSession(session),
        why: whyNotAnchored(session, settings),
      });
    else if (session.bucket && !session.sealed && session.endedAt)
      notAnchored.push({
        ...toReportedSession(session),
        why: session.delay ?? 'It is not sealed yet.',
      });
  }

  for (const { sessionId, at, details } of await audit.alarmsWithin(span)) {
    // An alarm of which a session came is counted with that session.
    if ((await store.statuses({ id: sessionId })).length > 0) continue;
    const { requester, entityRef, cluster, namespace, reason } =
      details as Record<string, string>;
    broken.push({
      sessionId,
      at,
      requester,
      entityRef,
      cluster,
      namespace,
      reason,
      state: 'refused',
    });
  }

  const waits = [...approvers.values()].flatMap(approver => approver.waits);
  const laterThan = (limit: number) =>
    broken.filter(({ hoursToReview = 0 }) => hoursToReview > limit).length;
  return {
    quarter,
    generatedAt: iso(now),
    totals,
    byWeek,
    byPerson: busiestFirst(byPerson).map(([person, counts]) => ({
      person,
      ...counts,
    })),
    byApp: busiestFirst(byApp).map(([entityRef, counts]) => ({
      entityRef,
      ...counts,
    })),
    byTier: (['ground', 'flight'] as const).map(tier => ({
      tier,
      ...byTier[tier],
    })),
    approvers: [...approvers]
      .map(([person, own]) => ({
        person,
        approved: own.waits.length,
        denied: own.denied,
        medianSeconds: median(own.waits),
      }))
      .sort(
        (a, b) => b.approved - a.approved || a.person.localeCompare(b.person),
      ),
    timeToApproval:
      waits.length > 0
        ? {
            medianSeconds: median(waits)!,
            p90Seconds: percentile(waits, 0.9),
            longestSeconds: percentile(waits, 1),
          }
        : undefined,
    brokenGlass: broken.sort((a, b) => a.at.localeCompare(b.at)),
    lateReviews: { over24Hours: laterThan(24), over72Hours: laterThan(72) },
    notAnchored,
    unanswered,
    ...(await surveyed),
  };
}
