import type { Knex } from 'knex';
import type { AuditEvent, AuditLog } from '../audit/AuditLog';

export interface Snapshot<T> {
  /** Undefined before the first look at this cluster. */
  before: T | undefined;
  /** Stores what is seen now, with the event that tells of it. Does nothing if that is no change, or another backend was first. */
  replace(now: T, event?: AuditEvent): Promise<void>;
}

/** What was last seen of each cluster. It lets backends agree that a change is told once. */
export class SnapshotStore {
  constructor(private readonly deps: { db: Knex; audit: AuditLog }) {}

  installation<T>(cluster: string): Promise<Snapshot<T>> {
    return this.read('drift', cluster);
  }

  namespaces<T>(cluster: string): Promise<Snapshot<T>> {
    return this.read('namespace_guards', cluster);
  }

  private async read<T>(table: string, cluster: string): Promise<Snapshot<T>> {
    const { db, audit } = this.deps;
    const row = await db(table).where({ cluster }).first();
    return {
      before: row && JSON.parse(row.seen),
      async replace(now, event) {
        const seen = JSON.stringify(now);
        if (seen === row?.seen) return;
        const write = async (trx: Knex) => {
          const query = row
            ? trx(table).where(row).update({ seen })
            : trx(table).insert({ cluster, seen }).onConflict().ignore();
          return (await query.returning('cluster')).length > 0 || undefined;
        };
        await (event ? audit.recordWith(event, write) : write(db));
      },
    };
  }
}
