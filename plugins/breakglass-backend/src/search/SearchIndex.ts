import type {
  Command,
  SearchHit,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { setImmediate } from 'node:timers/promises';
import { dropDeletedRows } from '../database/connection';
import { narrowToScope, type SessionScope } from '../sessions/visibility';
import { matching } from './fullText';
import { refToken, tokensIn, type Query } from './tokens';

export interface Passage extends Command {
  kind: SearchHit['kind'];
}

export interface Candidate extends Passage {
  serial: number;
  sessionId: string;
}

export interface Scope extends SessionScope {
  commandsOnly?: boolean;
}

/** Small, because SQLite works on the thread that relays the terminals. */
export const passagesAtOnce = 4;
/** More, because a quarantine waits until all are gone. */
const droppedAtOnce = 16;

/** The text of recordings, in the database's own full-text index. */
export class SearchIndex {
  constructor(private readonly db: Knex) {}

  async add(
    trx: Knex.Transaction,
    {
      id,
      requester,
      entityRef,
    }: { id: string; requester: string; entityRef: string },
    passages: Passage[],
  ): Promise<void> {
    const owners = [requester, entityRef].map(refToken);
    await trx('passages').insert(
      passages.map(({ kind, seconds, text }) => ({
        session_id: id,
        kind,
        ms: Math.round(seconds * 1000),
        text,
        terms: [...owners, ...tokensIn(text)].join(' '),
      })),
    );
  }

  async drop(sessionId: string): Promise<void> {
    const some = this.db('passages')
      .select('serial')
      .where({ session_id: sessionId })
      .limit(droppedAtOnce);
    let dropped = false;
    while (await this.db('passages').whereIn('serial', some).delete()) {
      dropped = true;
      await setImmediate();
    }
    if (dropped) await dropDeletedRows(this.db);
  }

  async commands(sessionId: string): Promise<Command[]> {
    const rows = await this.db('passages')
      .where({ session_id: sessionId, kind: 'command' })
      .orderBy('serial')
      .select('ms', 'text');
    return rows.map(({ ms, text }) => ({ seconds: ms / 1000, text }));
  }

  /** Passages that have each of the query's tokens, newest first. */
  async candidates(
    { tokens }: Query,
    scope: Scope,
    before: number | undefined,
    limit: number,
  ): Promise<Candidate[]> {
    const { entityRef, commandsOnly, visibleTo } = scope;
    const refs = [
      ...(entityRef ? [[entityRef]] : []),
      ...(visibleTo ? [[visibleTo.requester, ...visibleTo.entityRefs]] : []),
    ];
    const { query, serial } = await matching(
      this.db,
      tokens,
      refs.map(any => any.map(refToken)),
    );
    narrowToScope(query, 'passages.session_id', scope);
    query
      .select('passages.serial', 'session_id', 'kind', 'ms', 'text')
      .orderBy(serial, 'desc')
      .limit(limit);
    if (before !== undefined)
      query.whereRaw('?? < cast(? as bigint)', [serial, before]);
    if (commandsOnly) query.whereIn('kind', ['command', 'program']);
    return (await query).map((row: Record<string, string>) => ({
      serial: Number(row.serial),
      sessionId: row.session_id,
      kind: row.kind,
      seconds: Number(row.ms) / 1000,
      text: row.text,
    }));
  }
}
