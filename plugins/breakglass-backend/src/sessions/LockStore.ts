import type { Lock } from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import type { AuditLog } from '../audit/AuditLog';
import { iso } from '../clock';

/** The locks that admins have put on people, apps and clusters. Each change is committed with its audit event. */
export class LockStore {
  constructor(private readonly deps: { db: Knex; audit: AuditLog }) {}

  /** Newest first. */
  async list(): Promise<Lock[]> {
    const rows = await this.deps.db('locks').orderBy('locked_at', 'desc');
    return rows.map(({ locked_by: lockedBy, locked_at: at, ...lock }) => ({
      ...lock,
      lockedBy,
      lockedAt: iso(Number(at)),
    }));
  }

  /** False if its target is locked already. */
  async add({ lockedBy, lockedAt, ...lock }: Lock): Promise<boolean> {
    const added = await this.deps.audit.recordWith(
      { type: 'lock', actor: lockedBy, details: lock },
      async trx => {
        const [row] = await trx('locks')
          .insert({
            ...lock,
            locked_by: lockedBy,
            locked_at: Date.parse(lockedAt),
          })
          .onConflict()
          .ignore()
          .returning('id');
        return row;
      },
    );
    return added !== undefined;
  }

  /** False if there is no such lock. */
  async remove(id: string, actor: string): Promise<boolean> {
    const lock = (await this.list()).find(candidate => candidate.id === id);
    const removed =
      lock &&
      (await this.deps.audit.recordWith(
        { type: 'unlock', actor, details: { ...lock } },
        async trx => (await trx('locks').where({ id }).delete()) || undefined,
      ));
    return removed !== undefined;
  }
}
