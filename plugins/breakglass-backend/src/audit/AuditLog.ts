import type {
  AuditorService,
  LoggerService,
} from '@backstage/backend-plugin-api';
import type { JsonObject } from '@backstage/types';
import {
  messageOf,
  type AuditEventType,
  type SessionEvent,
} from '@tower/plugin-breakglass-common/internal';
import type { Request } from 'express';
import type { Knex } from 'knex';
import { AsyncLocalStorage } from 'node:async_hooks';
import { iso, minutes, type Clock } from '../clock';
import { transaction } from '../database/connection';
import { Repeats } from './Repeats';

export interface AuditEvent {
  type: AuditEventType;
  /** A user's entity ref. Absent where a clock or the portal acted. */
  actor?: string;
  sessionId?: string;
  details?: JsonObject;
}

/** Whatever must happen because of an event. */
export interface Follower {
  /** Runs in the event's own transaction. What it answers is called after the commit. */
  onEvent(event: AuditEvent, trx: Knex): Promise<(() => void) | undefined>;
}

interface AuditLogDeps {
  db: Knex;
  auditor: AuditorService;
  logger: LoggerService;
  clock: Clock;
}

/** The details of the `download` of a cast. */
export const wholeRecording = { what: 'recording' };

export class AuditLog {
  private readonly followers: Follower[] = [];
  private readonly repeats: Repeats;
  private readonly call = new AsyncLocalStorage<{
    request: Request;
    user: string;
  }>();

  constructor(private readonly deps: AuditLogDeps) {
    this.repeats = new Repeats(deps.clock);
  }

  /** Backstage's auditor learns who acted only from their request, so this lends it to the events of `work`. */
  during(request: Request, user: string, work: () => void): void {
    this.call.run({ request, user }, work);
  }

  follow(follower: Follower): void {
    this.followers.push(follower);
  }

  /** A session's events, oldest first. */
  async ofSession(
    sessionId: string,
    afterSerial: number,
    limit: number,
  ): Promise<(SessionEvent & { serial: number })[]> {
    const rows = await this.deps
      .db('audit_events')
      .where({ session_id: sessionId })
      .whereRaw('serial > cast(? as bigint)', [afterSerial])
      .orderBy('serial')
      .limit(limit);
    return rows.map(({ serial, at, type, actor, details }) => ({
      serial,
      at: iso(Number(at)),
      type,
      actor: actor ?? undefined,
      details: JSON.parse(details),
    }));
  }

  /** Whether this person has played the recording from its start, or saved it. A partial read has details. */
  async hasPlayed(actor: string, sessionId: string): Promise<boolean> {
    const play = await this.deps
      .db('audit_events')
      .where({ session_id: sessionId, actor })
      .whereIn(
        ['type', 'details'],
        [
          ['play', '{}'],
          ['download', JSON.stringify(wholeRecording)],
        ],
      )
      .first('serial');
    return play !== undefined;
  }

  async hasRecent(type: AuditEventType, withinMs: number): Promise<boolean> {
    const recent = await this.deps
      .db('audit_events')
      .where({ type })
      .where('at', '>', this.deps.clock() - withinMs)
      .first('serial');
    return recent !== undefined;
  }

  /** The session of this person's newest alarm, if that is recent and said just this. */
  async sameAlarm(
    actor: string,
    details: JsonObject,
    withinMs: number,
  ): Promise<string | undefined> {
    const row = await this.deps
      .db('audit_events')
      .where({ type: 'alarm', actor })
      .where('at', '>', this.deps.clock() - withinMs)
      .orderBy('serial', 'desc')
      .first('session_id', 'details');
    return row?.details === JSON.stringify(details)
      ? row.session_id
      : undefined;
  }

  async alarmsWithin(span: {
    from: number;
    until: number;
  }): Promise<
    (Pick<SessionEvent, 'at' | 'details'> & { sessionId: string })[]
  > {
    const rows = await this.deps
      .db('audit_events')
      .where({ type: 'alarm' })
      .where('at', '>=', span.from)
      .where('at', '<', span.until);
    return rows.map(({ session_id: sessionId, at, details }) => ({
      sessionId,
      at: iso(Number(at)),
      details: JSON.parse(details),
    }));
  }

  /** Why the session last changed hands. */
  async lastTakeover(sessionId: string): Promise<string | undefined> {
    const row = await this.deps
      .db('audit_events')
      .where({ session_id: sessionId, type: 'takeover' })
      .orderBy('serial', 'desc')
      .first('details');
    return row && JSON.parse(row.details).why;
  }

  /** For a part of a recording. A player fetches hundreds, so one event stands for ten minutes of them. */
  async recordPartialRead(
    actor: string,
    sessionId: string,
    details: JsonObject,
  ): Promise<void> {
    const recent = await this.deps
      .db('audit_events')
      .where({ session_id: sessionId, type: 'play', actor })
      .where('at', '>', this.deps.clock() - 10 * minutes)
      .first('serial');
    if (!recent) await this.record({ type: 'play', actor, sessionId, details });
  }

  /** For what anyone can repeat at will. The trail is locked for a year, so one event stands for ten minutes of the same. */
  async recordOnce(event: AuditEvent): Promise<void> {
    await this.repeats.once(JSON.stringify(event), () => this.record(event));
  }

  async record(event: AuditEvent): Promise<void> {
    await this.recordWith(event, async () => true);
  }

  /** Commits `change` and its event together. A change that answers undefined did not happen, and leaves no event. */
  async recordWith<T>(
    event: AuditEvent,
    change: (trx: Knex.Transaction) => Promise<T | undefined>,
  ): Promise<T | undefined> {
    const afterCommit: ((() => void) | undefined)[] = [];
    const result = await transaction(this.deps.db, async trx => {
      const changed = await change(trx);
      if (changed !== undefined) {
        await trx('audit_events').insert({
          at: this.deps.clock(),
          type: event.type,
          actor: event.actor ?? null,
          session_id: event.sessionId ?? null,
          details: JSON.stringify(event.details ?? {}),
        });
        for (const follower of this.followers)
          afterCommit.push(await follower.onEvent(event, trx));
      }
      return changed;
    });
    if (result === undefined) return undefined;
    afterCommit.forEach(callback => callback?.());
    await this.announce(event);
    return result;
  }

  private async announce({
    type,
    actor,
    sessionId,
    details,
  }: AuditEvent): Promise<void> {
    const call = this.call.getStore();
    try {
      const event = await this.deps.auditor.createEvent({
        request: call && call.user === actor ? call.request : undefined,
        eventId: `session-${type}`,
        // Events of the default severity do not reach the default log.
        severityLevel: 'medium',
        meta: { user: actor, sessionId, ...details },
      });
      await (type === 'refusal'
        ? event.fail({ error: new Error(String(details?.message)) })
        : event.success());
    } catch (error) {
      // The event is committed, so the action stands.
      this.deps.logger.error(
        `Backstage's auditor did not take a ${type} event: ${messageOf(error)}`,
      );
    }
  }
}
