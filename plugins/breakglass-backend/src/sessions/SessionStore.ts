import type { JsonObject } from '@backstage/types';
import {
  BreakglassError,
  failureOf,
  isFinal,
  runningStates,
  transitions,
  waitingStates,
  type AuditEventType,
  type SessionState,
  type Transition,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { setImmediate } from 'node:timers/promises';
import type { AuditLog } from '../audit/AuditLog';
import { backlogOf, type Backlog } from '../database/backlog';
import { isSqlite, lockUntilCommit } from '../database/connection';
import { journalRowsOf, type Fence } from '../recording/Journal';
import { whyBusy, type Step, type Wanted } from './busy';
import { atMost, oneOf, reviewIsDue, type Condition } from './conditions';
import {
  beforeStart,
  cancellation,
  type Changes,
  type NewSession,
  type SessionRecord,
  type SessionStatus,
  type SessionSummary,
} from './record';
import { fromRow, statuses, summaries, toRow, toWhere } from './rows';
import { isVisibleTo, type VisibilityScope } from './visibility';

/** A change to a session that is also an audit event. */
export interface Amendment {
  actor?: string;
  changes?: Changes;
  /** For the audit event. */
  details?: JsonObject;
  onlyIf?: Condition;
  /** What else to commit, if the change is made. */
  alongside?(trx: Knex): Promise<void>;
}

/** A session, as the backend that holds its lease knows it. */
type Held = Pick<SessionRecord, 'id' | 'epoch'>;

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
  visibleTo?: VisibilityScope;
  beforeSerial?: number;
  limit?: number;
}

interface SessionStoreDeps {
  db: Knex;
  audit: AuditLog;
  sessionsPerPerson: number;
}

/** The sessions table. Everything else speaks of a session's fields, and never of its columns. */
export class SessionStore {
  private readonly db: Knex;
  private readonly audit: AuditLog;
  private readonly sessionsPerPerson: number;

  constructor({ db, audit, sessionsPerPerson }: SessionStoreDeps) {
    this.db = db;
    this.audit = audit;
    this.sessionsPerPerson = sessionsPerPerson;
  }

  async create(
    session: NewSession,
    details: JsonObject,
  ): Promise<SessionRecord> {
    const { id, requester, state, glassBroken } = session;
    const created = await this.audit.recordWith(
      { type: 'request', actor: requester, sessionId: id, details },
      async trx => {
        const step = state === 'approved' || glassBroken ? 'ready' : 'wait';
        if (!isFinal(state)) await this.assertRoom(trx, session, step);
        const [row] = await trx('sessions')
          .insert(toRow(session))
          .returning('*');
        return fromRow(row);
      },
    );
    return created!;
  }

  /** The sessions, not yet over, of the same person or on the same pod. */
  async rivalsOf(
    { requester, cluster, podUid }: Wanted,
    db = this.db,
  ): Promise<SessionRecord[]> {
    const rows = await db('sessions')
      .whereIn('state', [...waitingStates, ...runningStates])
      .where(either =>
        either.where({ requester }).orWhere(toRow({ cluster, podUid })),
      );
    return rows.map(fromRow);
  }

  async get(id: string): Promise<SessionRecord> {
    const [session] = await this.getMany([id]);
    if (!session)
      throw new BreakglassError('not-found', 'There is no such session.');
    return session;
  }

  getMany(ids: string[]): Promise<SessionRecord[]> {
    return this.find({ id: oneOf(ids) });
  }

  /** In no order. */
  async find(condition: Condition): Promise<SessionRecord[]> {
    return (await this.where(condition)).map(fromRow);
  }

  /** The same, for a caller that needs little of each. */
  async statuses(
    condition: Condition,
    limit?: number,
  ): Promise<SessionStatus[]> {
    const query = this.where(condition).select(statuses.columns);
    if (limit !== undefined) query.limit(limit);
    return (await query).map(statuses.read);
  }

  /** Of sessions that have ended, counted from their end. */
  backlog(condition: Condition): Promise<Backlog> {
    return backlogOf(this.where(condition), 'ended_at');
  }

  /** Newest first. */
  async list({
    states,
    reviewDue,
    visibleTo,
    beforeSerial,
    limit,
    ...fields
  }: SessionFilter): Promise<SessionRecord[]> {
    // The sum keeps PostgreSQL from walking back through everyone's sessions to find one team's.
    const isTeamWide = visibleTo && !fields.entityRef && !fields.requester;
    const query = this.db('sessions')
      .where(toRow(fields))
      .orderByRaw(isTeamWide ? 'serial + 0 desc' : 'serial desc');
    if (limit !== undefined) query.limit(limit);
    if (reviewDue !== undefined)
      query[reviewDue ? 'where' : 'whereNot'](toWhere(reviewIsDue));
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

  /** Makes a transition of the table. Undefined when the session was not as required: someone else won. A start throws if there is no room for it. */
  move(
    id: string,
    transition: Transition,
    amendment: Amendment = {},
  ): Promise<SessionRecord | undefined> {
    const { from, to } = transitions[transition];
    return this.commit(id, transition, row => row.whereIn('state', from), {
      ...amendment,
      changes: { ...amendment.changes, state: to },
    });
  }

  /** The same, for a change that leaves the state as it is. */
  amend(
    id: string,
    type: AuditEventType,
    amendment: Amendment,
  ): Promise<SessionRecord | undefined> {
    return this.commit(id, type, () => {}, amendment);
  }

  /** For bookkeeping, which is nobody's action and has no audit event. False if the session was not as required. */
  async note(
    id: string,
    changes: Changes,
    onlyIf: Condition = {},
  ): Promise<boolean> {
    return (await this.where(onlyIf).where({ id }).update(toRow(changes))) > 0;
  }

  async lapseDue(now: number): Promise<void> {
    const due = { state: oneOf(waitingStates), lapsesAt: atMost(now) };
    for (const { id } of await this.statuses(due))
      await this.move(id, 'lapse', { onlyIf: due, changes: cancellation(now) });
  }

  /** Undoes a start. False if another session has taken its place meanwhile, or the shell left a recording to seal. */
  async reopen({ id, epoch }: Held, details: JsonObject): Promise<boolean> {
    const { from, to } = transitions.reopen;
    try {
      const reopened = await this.commit(
        id,
        'reopen',
        row =>
          row.whereIn('state', from).whereNotExists(journalRowsOf(this.db, id)),
        { onlyIf: { epoch }, changes: { ...beforeStart, state: to }, details },
      );
      return reopened !== undefined;
    } catch (error) {
      if (failureOf(error).code === 'busy') return false;
      throw error;
    }
  }

  /** Null once it is erased. Undefined for a backend that no longer holds the session. */
  async channelKey({ id, epoch }: Held): Promise<string | null | undefined> {
    return (await this.where({ id, epoch }).first('channel_key'))?.channel_key;
  }

  /** For a stream, which any backend may serve. Undefined unless the session is active. */
  async activeChannelKey(id: string): Promise<string | undefined> {
    const row = await this.where({ id, state: 'active' }).first('channel_key');
    return row?.channel_key ?? undefined;
  }

  fence({ id, epoch }: Held): Fence {
    const row = this.where({ id, epoch }).select('id');
    // The lock makes a takeover wait for a write that is under way. SQLite has one writer anyway.
    return isSqlite(this.db) ? row : row.forShare();
  }

  /** Passes over a lease that has been taken or released. */
  async setLeaseExpiry(
    leases: Held[],
    leaseUntil: number,
    db = this.db,
  ): Promise<void> {
    if (leases.length === 0) return;
    await db('sessions')
      .whereIn(
        ['id', 'epoch'],
        leases.map(({ id, epoch }) => [id, epoch]),
      )
      .whereNotNull('lease_until')
      .update(toRow({ leaseUntil }));
  }

  /** One conditional UPDATE and its audit event. */
  private commit(
    id: string,
    type: AuditEventType,
    narrow: (row: Knex.QueryBuilder) => void,
    { actor, changes = {}, details, onlyIf = {}, alongside }: Amendment,
  ): Promise<SessionRecord | undefined> {
    return this.audit.recordWith(
      { type, actor, sessionId: id, details },
      async trx => {
        const query = this.where(onlyIf, trx).where({ id });
        narrow(query);
        const [row] = await query.update(toRow(changes)).returning('*');
        if (!row) return undefined;
        const session = fromRow(row);
        if (type === 'start') await this.assertRoom(trx, session, 'start');
        if (type === 'reopen') await this.assertRoom(trx, session, 'wait');
        await alongside?.(trx);
        return session;
      },
    );
  }

  /** The locks decide races, and last until the commit. They are always taken in this order. */
  private async assertRoom(
    trx: Knex,
    session: Wanted & { id: string },
    step: Step,
  ): Promise<void> {
    await lockUntilCommit(trx, `person ${session.requester}`);
    await lockUntilCommit(trx, `pod ${session.podUid}`);
    const others = (await this.rivalsOf(session, trx)).filter(
      ({ id }) => id !== session.id,
    );
    const why = whyBusy(session, step, others, this.sessionsPerPerson);
    if (why) throw new BreakglassError('busy', why);
  }

  private where(condition: Condition, db = this.db): Knex.QueryBuilder {
    return db('sessions').where(toWhere(condition));
  }
}
