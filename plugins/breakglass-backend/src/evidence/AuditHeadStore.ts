import type { Knex } from 'knex';
import type { StoredObject } from '../bucket/Bucket';
import { transaction } from '../database/connection';

/** Where an audit head is in the bucket. */
export interface StoredHead {
  seq: number;
  bucket: string;
  stored: StoredObject;
  madeAt: number;
  anchored: boolean;
}

export class AuditHeadStore {
  constructor(private readonly db: Knex) {}

  async add(
    { seq, bucket, stored, madeAt }: Omit<StoredHead, 'anchored'>,
    alongside: (trx: Knex) => Promise<void>,
  ): Promise<void> {
    await transaction(this.db, async trx => {
      await trx('audit_heads')
        .insert({
          seq,
          bucket,
          stored: JSON.stringify(stored),
          made_at: madeAt,
          anchored: false,
        })
        .onConflict()
        .ignore();
      await alongside(trx);
    });
  }

  async markAnchored(seq: number): Promise<void> {
    await this.db('audit_heads').where({ seq }).update({ anchored: true });
  }

  get(seq: number): Promise<StoredHead | undefined> {
    return first(this.db('audit_heads').where({ seq }));
  }

  newest(): Promise<StoredHead | undefined> {
    return first(this.db('audit_heads').orderBy('seq', 'desc'));
  }

  newestAnchored(): Promise<StoredHead | undefined> {
    return first(this.anchored().orderBy('seq', 'desc'));
  }

  /** The first anchored head that vouches for this event. */
  covering(seq: number): Promise<StoredHead | undefined> {
    return first(this.anchored().where('seq', '>=', seq).orderBy('seq'));
  }

  anchoredBetween(from: number, to: number): Promise<StoredHead[]> {
    return all(this.anchored().whereBetween('seq', [from, to]).orderBy('seq'));
  }

  private anchored(): Knex.QueryBuilder {
    return this.db('audit_heads').where({ anchored: true });
  }
}

interface Row {
  seq: number;
  bucket: string;
  stored: string;
  made_at: number | string;
  anchored: boolean | number;
}

async function all(query: Knex.QueryBuilder): Promise<StoredHead[]> {
  const rows: Row[] = await query;
  return rows.map(row => ({
    seq: row.seq,
    bucket: row.bucket,
    stored: JSON.parse(row.stored),
    madeAt: Number(row.made_at),
    anchored: Boolean(row.anchored),
  }));
}

async function first(
  query: Knex.QueryBuilder,
): Promise<StoredHead | undefined> {
  return (await all(query.limit(1)))[0];
}
