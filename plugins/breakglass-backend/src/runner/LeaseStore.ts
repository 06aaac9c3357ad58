import type { AuditLog } from '../audit/AuditLog';
import type { Clock } from '../clock';
import { below, isSet, oneOf } from '../sessions/conditions';
import type { Changes, SessionRecord, SessionStatus } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import { Lease } from './Lease';

interface LeaseStoreDeps {
  store: SessionStore;
  audit: AuditLog;
  clock: Clock;
  lengthMs: number;
}

/**
 * A session has a lease from Start until it is cleaned up and sealed. One backend holds it at
 * a time. Taking it raises the epoch, and every write of the holder names the epoch it knows.
 */
export class LeaseStore {
  constructor(private readonly deps: LeaseStoreDeps) {}

  /** The changes that give a session a new holder. The epoch goes on from any earlier start's. */
  next({ epoch }: SessionRecord): Changes {
    return { epoch: epoch + 1, leaseUntil: this.expiry() };
  }

  held({ id, epoch }: SessionRecord): Lease {
    const { store, audit } = this.deps;
    return new Lease({ store, audit }, id, epoch);
  }

  abandoned(): Promise<SessionRecord[]> {
    const { store, clock } = this.deps;
    return store.find({ leaseUntil: below(clock()) });
  }

  /** Undefined if anyone else took or renewed it since `seen` was read, or finished the session. */
  async take(
    seen: SessionRecord,
    why: 'abandoned' | 'browser',
  ): Promise<Lease | undefined> {
    const { store, clock } = this.deps;
    const epoch = seen.epoch + 1;
    const taken = await store.amend(seen.id, 'takeover', {
      onlyIf: {
        epoch: seen.epoch,
        leaseUntil: why === 'abandoned' ? below(clock()) : isSet,
      },
      changes: this.next(seen),
      details: { why, epoch },
      // A frozen holder's lock on the row can outlast a lease, so count from the end of that wait.
      alongside: trx =>
        store.setLeaseExpiry([{ id: seen.id, epoch }], this.expiry(), trx),
    });
    return taken && this.held(taken);
  }

  /** Answers their rows. A renewal rewrites a row, so it waits until a quarter of the lease has gone. */
  async renew(leases: Lease[]): Promise<SessionStatus[]> {
    const { store, lengthMs } = this.deps;
    const rows = await store.statuses({
      id: oneOf(leases.map(({ id }) => id)),
    });
    const due = rows
      .filter(
        ({ leaseUntil = 0 }) => this.expiry() - leaseUntil >= lengthMs / 4,
      )
      .map(({ id }) => id);
    await store.setLeaseExpiry(
      leases.filter(({ id }) => due.includes(id)),
      this.expiry(),
    );
    return rows;
  }

  /** For a backend that is shutting down: another can take them at once. */
  surrender(leases: Lease[]): Promise<void> {
    return this.deps.store.setLeaseExpiry(leases, 0);
  }

  private expiry(): number {
    return this.deps.clock() + this.deps.lengthMs;
  }
}
