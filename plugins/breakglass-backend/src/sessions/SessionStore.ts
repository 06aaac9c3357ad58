import type { JsonObject } from '@backstage/types';
import {
  BreakglassError,
  openStates,
  transitions,
  waitingStates,
  type AuditEventType,
  type SessionState,
  type Transition,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { setImmediate } from 'node:timers/promises';
import type { AuditLog } from '../audit/AuditLog';
import { isVisibleTo, type Standing } from '../visibility';
import {
  fromRow,
  pulses,
  summaries,
  toRow,
  type Changes,
  type NewSession,
  type SessionPulse,
  type SessionRecord,
  type SessionSummary,
} from './record';

export interface Move {
  actor?: string;
  changes?: Changes;
  /** For the audit event. */
  details?: JsonObject;
  /** What else must be true of the row. */
  onlyIf?(row: Knex.QueryBuilder): void;
}

export interface SessionFilter extends Partial<
  Pick<
    SessionRecord,
    | 'entityRef'
    | 'requester'
    | 'cluster'
    | 'podUid'
    | 'mode'
    | 'tier'
    | 'glassBroken'
    | 'attested'
  >
> {
  reviewDue?: boolean;
  states?: readonly SessionState[];
  visibleTo?: Standing;
  beforeSerial?: number;
  limit?: number;
}

export class SessionStore {
  constructor(
    private readonly db: Knex,
    private readonly audit: AuditLog,
  ) {}

  /** Two unique indexes decide races: one open session a person, one live session a pod. */
  async create(
    session: NewSession,
    details: JsonObject,
  ): Promise<SessionRecord> {
    const created = await this.audit.recordWith(
      {
        type: 'request',
        actor: session.requester,
        sessionId: session.id,
        details,
      },
      async trx => {
        const [row] = await trx('sessions')
          .insert(toRow(session))
          .onConflict()
          .ignore()
          .returning('*');
        return row && fromRow(row);
      },
    );
    if (created) return created;

    throw new BreakglassError('busy', await this.whyBusy(session));
  }

  private async whyBusy({ requester, mode, cluster, pod, podUid }: NewSession) {
    const isWaiting = (other?: SessionRecord) =>
      other !== undefined && waitingStates.includes(other.state);
    const [own] = await this.list({ requester, states: openStates, limit: 1 });
    if (own || mode === 'copy') {
      const place = own ? ` in ${own.namespace}` : '';
      return isWaiting(own)
        ? `You already have an open request${place}. Start or cancel it first.`
        : `You already have an open session${place}. End it first.`;
    }
    const [other] = await this.list({
      cluster,
      podUid,
      mode,
      states: openStates,
      limit: 1,
    });
    const problem = isWaiting(other)
      ? `Someone has already asked for a live session on pod ${pod}`
      : `Pod ${pod} already has a live session`;
    return `${problem}. Choose another pod, or debug a copy.`;
  }

  async get(id: string): Promise<SessionRecord> {
    const [session] = await this.getMany([id]);
    if (!session)
      throw new BreakglassError('not-found', 'There is no such session.');
    return session;
  }

  async getMany(ids: string[]): Promise<SessionRecord[]> {
    return (await this.db('sessions').whereIn('id', ids)).map(fromRow);
  }

  async pulses(ids: string[]): Promise<SessionPulse[]> {
    const rows = await this.db('sessions')
      .select(pulses.columns)
      .whereIn('id', ids);
    return rows.map(pulses.read);
  }

  /** Newest first. */
  async list({
    states,
    reviewDue,
    visibleTo,
    beforeSerial,
    limit,
    ...columns
  }: SessionFilter): Promise<SessionRecord[]> {
    // The sum keeps PostgreSQL from walking back through everyone's sessions to find one team's.
    const isTeamWide = visibleTo && !columns.entityRef && !columns.requester;
    const query = this.db('sessions')
      .where(toRow(columns))
      .orderByRaw(isTeamWide ? 'serial + 0 desc' : 'serial desc');
    if (limit !== undefined) query.limit(limit);
    if (reviewDue !== undefined)
      query[reviewDue ? 'where' : 'whereNot'](isDueReview);
    if (states) query.whereIn('state', states);
    if (beforeSerial !== undefined)
      query.whereRaw('serial < cast(? as bigint)', [beforeSerial]);
    if (visibleTo) query.where(isVisibleTo(visibleTo));
    return (await query).map(fromRow);
  }

  /** Oldest first, a few at a time. */
  async *createdWithin(span: {
    from: number;
    until: number;
  }): AsyncGenerator<SessionSummary> {
    for (let after = [span.from, 0]; ; await setImmediate()) {
      const rows = await this.db('sessions')
        .select(summaries.columns)
        .whereRaw('(created_at, serial) > (?, ?)', after)
        .where('created_at', '<', span.until)
        .orderBy(['created_at', 'serial'])
        .limit(200);
      if (rows.length === 0) return;
      yield* rows.map(summaries.read);
      after = [rows.at(-1).created_at, rows.at(-1).serial];
    }
  }

  async stillIndexed(endedBy: number): Promise<string[]> {
    return this.db('sessions')
      .whereNotNull('indexed')
      .where('ended_at', '<=', endedBy)
      .limit(100)
      .pluck('id');
  }

  async dueToLapse(now: number): Promise<string[]> {
    return this.db('sessions')
      .whereIn('state', waitingStates)
      .where('lapses_at', '<=', now)
      .pluck('id');
  }

  async dueToChase(createdBy: number, chased: number): Promise<string[]> {
    return this.db('sessions')
      .where(isDueReview)
      .where({ chased })
      .where('created_at', '<=', createdBy)
      .pluck('id');
  }

  /** Undefined when the row was not as required: someone else won. */
  async move(
    id: string,
    transition: Transition,
    { changes, onlyIf, ...event }: Move = {},
  ): Promise<SessionRecord | undefined> {
    const { from, to } = transitions[transition];
    return this.amend(id, transition, {
      ...event,
      changes: { ...changes, state: to },
      onlyIf(row) {
        row.whereIn('state', from);
        onlyIf?.(row);
      },
    });
  }

  /** For bookkeeping, which is nobody's deed and has no audit event. */
  async note(
    id: string,
    changes: Changes,
    onlyIf?: Move['onlyIf'],
  ): Promise<void> {
    const query = this.db('sessions').where({ id });
    onlyIf?.(query);
    await query.update(toRow(changes));
  }

  /** One conditional UPDATE and its audit event. */
  async amend(
    id: string,
    type: AuditEventType,
    { actor, changes = {}, details, onlyIf }: Move,
  ): Promise<SessionRecord | undefined> {
    return this.audit.recordWith(
      { type, actor, sessionId: id, details },
      async trx => {
        const query = trx('sessions').where({ id });
        onlyIf?.(query);
        const [row] = await query.update(toRow(changes)).returning('*');
        return row && fromRow(row);
      },
    );
  }
}

export function isDueReview(row: Knex.QueryBuilder): void {
  row.where({ glass_broken: true }).whereNull('review');
}
