import type { Resize } from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { dropDeletedRows } from '../database/connection';
import { PreparedStatement } from '../database/PreparedStatement';
import type { Rest } from '../Typists';
import {
  bytesOf,
  packEntries,
  unpackEntries,
  type Direction,
  type Entry,
} from './entries';
import { mostResizes, resizesIn } from './resizes';
import type { SessionKey } from './SessionKey';

/** How far a journal has come. `o` and `i` count the bytes of each direction. */
export interface Position extends Record<Direction, number> {
  batches: number;
  /** How many activity events there have been. */
  events: number;
  /** How many records of commands, downloads and forwarded connections. */
  records: number;
  ms: number;
  /** The last key or keep-alive. What the terminal answers by itself is neither. */
  lastInputMs: number;
  resizes: Resize[];
  /** The size of the event lines that these entries make. */
  castBytes: number;
}

/** A condition that holds while the writer still owns the session. */
export type Fence = Knex.QueryBuilder;

/** Another backend has taken the session over. */
export class FencedError extends Error {
  readonly name = 'FencedError';
  readonly message = 'Another backend has taken this session over';
}

/** Writes the batch that leads from one position to the next. */
export type Append = (
  from: Position,
  to: Position,
  entries: Entry[],
) => Promise<void>;

/** What is read or deleted at once, unless one batch is larger. It is done on the thread that relays the terminals. */
const page = { batches: 64, bytes: 128 * 1024 };

const endColumn = { o: 'output_end', i: 'input_end' } as const;

interface BatchRow {
  batch: number;
  encrypted_entries: Buffer | null;
  /** Only in a journal that 0.1.0 began. */
  entries: Buffer;
}

const batchColumns = ['batch', 'encrypted_entries', 'entries'];
const placeOf = (batch: number) => `journal batch ${batch}`;

/** A session's terminal bytes, encrypted in the database, until its recording is sealed. */
export class Journal {
  constructor(
    private readonly db: Knex,
    private readonly sessionId: string,
    private readonly key: SessionKey,
  ) {}

  async position(): Promise<Position> {
    const [row]: Record<keyof Position, unknown>[] = await this.rows().select({
      batches: this.db.raw('count(*)'),
      o: this.db.raw('max(output_end)'),
      i: this.db.raw('max(input_end)'),
      events: this.db.raw('max(activity_end)'),
      records: this.db.raw('max(records_end)'),
      ms: this.db.raw('max(last_ms)'),
      lastInputMs: this.db.raw(
        'max(coalesce(last_input_ms, case when input_end is not null then last_ms end))',
      ),
      castBytes: this.db.raw('sum(cast_bytes)'),
    });
    return {
      batches: Number(row.batches),
      o: Number(row.o),
      i: Number(row.i),
      events: Number(row.events),
      records: Number(row.records),
      ms: Number(row.ms),
      lastInputMs: Number(row.lastInputMs),
      castBytes: Number(row.castBytes),
      resizes: await this.resizes(),
    };
  }

  /** Each batch is a single statement, so a backend that freezes in it holds no lock that would keep another from taking over. */
  appendBehind(fence: Fence): Append {
    const { sql, bindings } = fence.toSQL();
    const insert = new PreparedStatement(
      this.db,
      'breakglass-journal',
      `insert into journal (session_id, batch, output_end, input_end, activity_end, records_end, last_ms, last_input_ms, resizes, cast_bytes, encrypted_entries)
       select ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ? where exists (${sql})`,
    );
    return async (from, to, entries) => {
      const resizes = resizesIn(entries, from.o);
      const inserted = await insert.run([
        this.sessionId,
        from.batches,
        to.o > from.o ? to.o : null,
        to.i > from.i ? to.i : null,
        to.events,
        to.records,
        to.ms,
        to.lastInputMs,
        resizes.length > 0 ? JSON.stringify(resizes) : null,
        to.castBytes - from.castBytes,
        this.key.encrypt(placeOf(from.batches), packEntries(entries)),
        ...bindings,
      ]);
      if (inserted !== 1) throw new FencedError();
    };
  }

  /** Up to `most` bytes of one direction from `offset`, which must have been written. */
  async read(
    direction: Direction,
    offset: number,
    most: number,
  ): Promise<Buffer> {
    const column = endColumn[direction];
    const later = () =>
      this.rows()
        .select<(BatchRow & { end: string | number })[]>(
          { end: column },
          ...batchColumns,
        )
        .where(column, '>', offset)
        .orderBy(column);
    const within = await later().where(column, '<=', offset + most);
    const rows = within.length > 0 ? within : await later().limit(1);
    if (rows.length === 0)
      throw new Error(`The journal ends before byte ${offset}`);
    const bytes = Buffer.concat(
      rows.flatMap(row => bytesOf(this.entriesOf(row), direction)),
    );
    const start = bytes.length - (Number(rows[rows.length - 1].end) - offset);
    return bytes.subarray(start, start + most);
  }

  /** Every entry, in order, a few batches at a time. */
  async *entries(): AsyncGenerator<Entry[]> {
    for await (const rows of pagesOf(this.db, this.sessionId)) {
      const batches: BatchRow[] = await rows()
        .orderBy('batch')
        .select(batchColumns);
      yield batches.flatMap(row => this.entriesOf(row));
    }
  }

  private entriesOf(row: BatchRow): Entry[] {
    return unpackEntries(
      row.encrypted_entries
        ? this.key.decrypt(placeOf(row.batch), row.encrypted_entries)
        : row.entries,
    );
  }

  private async resizes(): Promise<Resize[]> {
    const newestFirst: string[] = await this.rows()
      .whereNotNull('resizes')
      .orderBy('batch', 'desc')
      .limit(mostResizes)
      .pluck('resizes');
    return newestFirst
      .reverse()
      .flatMap((batch): Resize[] => JSON.parse(batch))
      .slice(-mostResizes);
  }

  private rows(): Knex.QueryBuilder {
    return journalRowsOf(this.db, this.sessionId);
  }
}

export async function emptyJournal(
  db: Knex,
  sessionId: string,
  rest: Rest,
): Promise<void> {
  for await (const rows of pagesOf(db, sessionId)) {
    await rows().delete();
    await rest();
  }
  await dropDeletedRows(db);
}

/** Each is a function, since a generator would run a query that it yields. */
async function* pagesOf(db: Knex, sessionId: string) {
  const rows = () => journalRowsOf(db, sessionId);
  for (let next = 0; ;) {
    const sizes: { batch: number; cast_bytes: number }[] = await rows()
      .where('batch', '>=', next)
      .orderBy('batch')
      .limit(page.batches)
      .select('batch', 'cast_bytes');
    if (sizes.length === 0) return;
    let bytes = 0;
    for (const [at, { batch, cast_bytes }] of sizes.entries()) {
      bytes += cast_bytes;
      if (bytes + (sizes[at + 1]?.cast_bytes ?? Infinity) <= page.bytes)
        continue;
      const span: [number, number] = [next, batch];
      yield () => rows().whereBetween('batch', span);
      [next, bytes] = [batch + 1, 0];
    }
  }
}

export function journalRowsOf(db: Knex, sessionId: string): Knex.QueryBuilder {
  return db('journal').where({ session_id: sessionId });
}
