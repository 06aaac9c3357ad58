import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { setImmediate } from 'node:timers/promises';
import { pause } from '../clock';
import type { SessionStatus, SessionRecord } from '../sessions/record';
import type { Ports } from './context';
import type { Lease } from './Lease';
import type { LeaseStore } from './LeaseStore';
import { SessionRunner } from './SessionRunner';

/** A key's commit waits for the statement that renews its session's lease, so that must be short. */
const leasesAtOnce = 50;

interface RunnerPoolDeps {
  leases: LeaseStore;
  /** What each runner is given. */
  ports: Ports;
}

/** The sessions that this backend holds. Backends never call each other: they meet only in the rows. */
export class RunnerPool {
  private readonly runners = new Map<string, SessionRunner>();
  private readonly closing = new AbortController();

  constructor(private readonly deps: RunnerPoolDeps) {
    void this.heartbeat();
  }

  get held(): Lease[] {
    return [...this.runners.values()].map(runner => runner.lease);
  }

  drive(lease: Lease): SessionRunner {
    this.runners.get(lease.id)?.giveWay();
    const runner = new SessionRunner(lease, this.deps.ports);
    this.runners.set(lease.id, runner);
    void runner.done.then(
      () =>
        this.runners.get(lease.id) === runner && this.runners.delete(lease.id),
    );
    if (this.closing.signal.aborted) runner.stop();
    return runner;
  }

  /** Passes on a change that this backend made, ahead of the next heartbeat. */
  observe(session: SessionStatus): void {
    this.runners.get(session.id)?.observe(session);
  }

  /** The backend that receives the browser takes the session over. Undefined if another was quicker. */
  async acquire(session: SessionRecord): Promise<SessionRunner | undefined> {
    const runner = this.runners.get(session.id);
    if (runner && runner.lease.epoch >= session.epoch) return runner;
    // While the store is down only the present holder has the key, and a takeover would strand the shell.
    const { id, bucket, keyObject } = session;
    if (bucket && keyObject)
      await this.deps.ports.recorder.readKey(id, bucket, keyObject);
    return this.take(session, 'browser');
  }

  async adoptAbandoned(): Promise<void> {
    for (const session of await this.deps.leases.abandoned()) {
      // Our own heartbeat was merely late.
      if (this.runners.get(session.id)?.lease.epoch === session.epoch) continue;
      await this.take(session, 'abandoned');
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    this.runners.forEach(runner => runner.stop());
    await this.deps.leases.surrender(this.held);
  }

  private async take(
    session: SessionRecord,
    why: 'abandoned' | 'browser',
  ): Promise<SessionRunner | undefined> {
    // The sweep outlives `close`, and would take back what was just surrendered.
    if (this.closing.signal.aborted) return undefined;
    const lease = await this.deps.leases.take(session, why);
    return lease && this.drive(lease);
  }

  private async heartbeat(): Promise<void> {
    const { signal } = this.closing;
    for (
      ;
      !signal.aborted;
      await pause(this.deps.ports.settings.clocks.takeover / 15, signal)
    ) {
      const { held } = this;
      try {
        while (held.length > 0 && !signal.aborted) {
          const some = held.splice(0, leasesAtOnce);
          for (const session of await this.deps.leases.renew(some))
            this.observe(session);
          await setImmediate();
        }
      } catch (error) {
        this.deps.ports.logger.warn(
          `The sessions' leases could not be renewed: ${messageOf(error)}`,
        );
      }
    }
  }
}
