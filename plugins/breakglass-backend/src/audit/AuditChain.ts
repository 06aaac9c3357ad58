import {
  chainStart,
  sha256Hex,
  type ChainedEvent,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { setImmediate } from 'node:timers/promises';
import { iso } from '../clock';
import { backlogOf, type Backlog } from '../database/backlog';

interface Row {
  serial: number;
  seq: number;
  at: number | string;
  type: string;
  actor: string | null;
  session_id: string | null;
  details: string;
  previous: string;
  sha256: string;
}

export interface ChainFilter {
  type?: string;
  actor?: string;
  sessionId?: string;
}

/** The order of these fields is part of the format: a line's hash is of its exact text. */
function eventOf(row: Row): ChainedEvent {
  return {
    seq: row.seq,
    at: iso(Number(row.at)),
    type: row.type,
    actor: row.actor ?? undefined,
    sessionId: row.session_id ?? undefined,
    details: JSON.parse(row.details),
    previous: row.previous,
  };
}

export const linesOf = (events: ChainedEvent[]) =>
  events.map(event => `${JSON.stringify(event)}\n`).join('');

/**
 * Events join the chain just after their commit. Joining within it would make every
 * transition wait on one lock, which a frozen backend could hold.
 */
export class AuditChain {
  private linking: Promise<void> | undefined;

  constructor(private readonly db: Knex) {}

  /** When it resolves, each event that was committed before the call is in the chain. */
  async link(): Promise<void> {
    await this.linking?.catch(() => {});
    this.linking ??= this.linkAll().finally(() => (this.linking = undefined));
    await this.linking;
  }

  async newest(): Promise<
    { seq: number; sha256: string; at: string } | undefined
  > {
    const row = await this.chained().orderBy('seq', 'desc').first();
    return row && { seq: row.seq, sha256: row.sha256, at: iso(Number(row.at)) };
  }

  /** Oldest first. */
  async after(seq: number, limit: number): Promise<ChainedEvent[]> {
    const rows = await this.chained()
      .where('seq', '>', seq)
      .orderBy('seq')
      .limit(limit);
    return rows.map(eventOf);
  }

  /** Newest first. */
  async list(
    { type, actor, sessionId }: ChainFilter,
    beforeSeq: number | undefined,
    limit: number,
  ): Promise<ChainedEvent[]> {
    const query = this.chained().orderBy('seq', 'desc').limit(limit);
    if (type) query.where({ type });
    if (actor) query.where({ actor });
    if (sessionId)
      query.whereBetween('session_id', [
        completed(sessionId, '0'),
        completed(sessionId, 'f'),
      ]);
    if (beforeSeq !== undefined)
      query.whereRaw('seq < cast(? as bigint)', [beforeSeq]);
    return (await query).map(eventOf);
  }

  /** The first and the last event in a span of time. */
  async within(span: {
    from: number;
    until: number;
  }): Promise<{ first: number; last: number } | undefined> {
    const [{ first, last }] = await this.chained()
      .where('at', '>=', span.from)
      .where('at', '<', span.until)
      .select(this.db.raw('min(seq) as first, max(seq) as last'))
      .then(
        rows => rows as unknown as { first: number | null; last: number }[],
      );
    return first === null ? undefined : { first, last };
  }

  /** The events that are not in the chain yet, or come after any of these marks. */
  backlogAfter(marks: number[]): Promise<Backlog> {
    const rows = this.db('audit_events').whereNull('seq');
    if (marks.length > 0) rows.orWhere('seq', '>', Math.min(...marks));
    return backlogOf(rows, 'at');
  }

  private async linkAll(): Promise<void> {
    for (;;) {
      // The tip first: an event that another backend links after this read then fails the update.
      let { seq, sha256 } = (await this.newest()) ?? {
        seq: 0,
        sha256: chainStart,
      };
      const loose = await this.db<Row>('audit_events')
        .whereNull('seq')
        .orderBy('serial')
        .limit(100);
      if (loose.length === 0) return;
      for (const row of loose) {
        const link = { seq: ++seq, previous: sha256 };
        sha256 = sha256Hex(JSON.stringify(eventOf({ ...row, ...link })));
        if (!(await this.join(row.serial, { ...link, sha256 }))) break;
        await setImmediate();
      }
    }
  }

  /** False if another backend took this event, or this place in the chain, first. */
  private async join(
    serial: number,
    link: Pick<Row, 'seq' | 'previous' | 'sha256'>,
  ): Promise<boolean> {
    try {
      const row = this.db('audit_events').where({ serial }).whereNull('seq');
      return (await row.update(link)) === 1;
    } catch (error) {
      if (await this.chained().where({ seq: link.seq }).first()) return false;
      throw error;
    }
  }

  private chained() {
    return this.db<Row>('audit_events').whereNotNull('seq');
  }
}

/** A whole id from its start. A range of whole ids uses the index, under any collation. */
function completed(start: string, digit: string): string {
  const rest = 'xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx'.slice(start.length);
  return start + rest.replaceAll('x', digit);
}
