import {
  openStates,
  type Transition,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import type { AuditEvent, AuditLog } from '../audit/AuditLog';
import { isSqlite } from '../database';
import { FencedError, type Fence } from '../recording/Journal';
import {
  fromRow,
  started,
  toRow,
  type Changes,
  type StartedSession,
} from './record';
import type { Move, SessionStore } from './SessionStore';

/** One session's row, for its holder. Each call throws a FencedError once another backend has taken over. */
export class Lease {
  constructor(
    private readonly db: Knex,
    private readonly store: SessionStore,
    private readonly audit: AuditLog,
    readonly id: string,
    readonly epoch: number,
  ) {}

  async read(): Promise<StartedSession> {
    return started(fromRow(present(await this.row().first())));
  }

  async storedChannelKey(): Promise<string | undefined> {
    const row = present(
      await this.row().first<{ channel_key: string | null } | undefined>(
        'channel_key',
      ),
    );
    return row.channel_key ?? undefined;
  }

  async update(
    changes: Changes,
    event?: Omit<AuditEvent, 'sessionId'>,
  ): Promise<void> {
    const write = async (db: Knex) =>
      present((await this.row(db).update(toRow(changes))) || undefined);
    await (event
      ? this.audit.recordWith({ ...event, sessionId: this.id }, write)
      : write(this.db));
  }

  /** Does nothing if a user moved the session first. */
  async move(
    transition: Transition,
    move: Omit<Move, 'onlyIf'>,
  ): Promise<void> {
    await this.store.move(this.id, transition, {
      ...move,
      onlyIf: row => row.where({ epoch: this.epoch }),
    });
  }

  /** Gives the approval back. False if the requester has opened another session meanwhile. */
  async reopen({ requester }: StartedSession, move: Move): Promise<boolean> {
    const other = this.db('sessions')
      .where({ requester })
      .whereIn('state', openStates);
    // A shell that printed anything has a recording to seal.
    const journal = this.db('journal').where({ session_id: this.id });
    const reopened = await this.store.move(this.id, 'reopen', {
      ...move,
      onlyIf: row =>
        row
          .where({ epoch: this.epoch })
          .whereNotExists(other)
          .whereNotExists(journal),
    });
    return reopened !== undefined;
  }

  /**
   * For a shell that was stopped because the journal failed. That stays the reason, also if
   * someone pressed End or another backend took over before the database could be told.
   */
  async endUnrecorded(detail: string, endedAt: number): Promise<void> {
    const reason = 'recording-failed';
    const move = {
      changes: { endReason: reason, endDetail: detail, endedAt },
      details: { reason, detail },
    } as const;
    if (await this.store.move(this.id, 'end', move)) return;
    await this.store.amend(this.id, 'end', {
      ...move,
      onlyIf: row =>
        row
          .whereNotNull('end_reason')
          .whereNot({ end_reason: reason })
          .whereNull('sealed'),
    });
  }

  fence(): Fence {
    const row = this.row().select('id');
    // The lock makes a takeover wait for a write that is under way. SQLite has one writer anyway.
    return isSqlite(this.db) ? row : row.forShare();
  }

  /** For a holder that has been fenced. */
  async wasTakenByBrowser(): Promise<boolean> {
    return (await this.audit.lastTakeover(this.id)) === 'browser';
  }

  async release(): Promise<void> {
    await this.update({ leaseUntil: null, delay: null });
  }

  private row(db: Knex = this.db): Knex.QueryBuilder {
    return db('sessions').where({ id: this.id, epoch: this.epoch });
  }
}

function present<T>(row: T | undefined): T {
  if (row === undefined) throw new FencedError();
  return row;
}
