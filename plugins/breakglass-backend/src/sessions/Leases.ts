import type { Knex } from 'knex';
import type { AuditLog } from '../audit/AuditLog';
import type { Clock } from '../clock';
import { Lease } from './Lease';
import { fromRow, toRow, type Changes, type SessionRecord } from './record';
import type { SessionStore } from './SessionStore';

/**
 * A session has a lease from Start until it is cleaned up and sealed. One backend holds it at
 * a time. Taking it raises the epoch, and every write of the holder names the epoch it knows.
 */
export class Leases {
  constructor(
    private readonly db: Knex,
    private readonly store: SessionStore,
    private readonly audit: AuditLog,
    private readonly clock: Clock,
    private readonly lengthMs: number,
  ) {}

  /** The columns that give a starting session its lease. The epoch goes on from any earlier start's. */
  first({ epoch }: SessionRecord): Changes {
    return { epoch: epoch + 1, leaseUntil: this.clock() + this.lengthMs };
  }

  held({ id, epoch }: SessionRecord): Lease {
    return new Lease(this.db, this.store, this.audit, id, epoch);
  }

  async abandoned(): Promise<SessionRecord[]> {
    return (
      await this.db('sessions').where('lease_until', '<', this.clock())
    ).map(fromRow);
  }

  /** Undefined if anyone else took or renewed it since `seen` was read, or finished the session. */
  async take(
    seen: SessionRecord,
    why: 'abandoned' | 'browser',
  ): Promise<Lease | undefined> {
    const { id, epoch } = seen;
    const details = { why, epoch: epoch + 1 };
    return this.audit.recordWith(
      { type: 'takeover', sessionId: id, details },
      async trx => {
        const query = trx('sessions')
          .where({ id, epoch })
          .whereNotNull('lease_until');
        if (why === 'abandoned') query.where('lease_until', '<', this.clock());
        const taken = await query.update(
          toRow({ epoch: epoch + 1, leaseUntil: this.clock() + this.lengthMs }),
        );
        return taken === 1
          ? this.held({ ...seen, epoch: epoch + 1 })
          : undefined;
      },
    );
  }

  async renew(leases: Lease[]): Promise<void> {
    await this.setExpiry(leases, this.clock() + this.lengthMs);
  }

  /** For a backend that is shutting down: another can take them at once. */
  async surrender(leases: Lease[]): Promise<void> {
    await this.setExpiry(leases, 0);
  }

  private async setExpiry(leases: Lease[], leaseUntil: number): Promise<void> {
    if (leases.length === 0) return;
    await this.db('sessions')
      .whereIn(
        ['id', 'epoch'],
        leases.map(({ id, epoch }) => [id, epoch]),
      )
      .whereNotNull('lease_until')
      .update(toRow({ leaseUntil }));
  }
}
