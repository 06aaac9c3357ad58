import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { pause } from '../clock';
import { oneOf } from '../sessions/conditions';
import type { SessionStatus, SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Ports } from './context';
import type { Lease } from './Lease';
import type { LeaseStore } from './LeaseStore';
import { SessionRunner } from './SessionRunner';

interface RunnerPoolDeps {
  store: SessionStore;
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
    const runners = [...this.runners.values()];
    runners.forEach(runner => runner.stop());
    await this.deps.leases.surrender(runners.map(runner => runner.lease));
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
      if (this.runners.size === 0) continue;
      try {
        await this.deps.leases.renew(
          [...this.runners.values()].map(runner => runner.lease),
        );
        const held = { id: oneOf([...this.runners.keys()]) };
        for (const session of await this.deps.store.statuses(held))
          this.observe(session);
      } catch (error) {
        this.deps.ports.logger.warn(
          `The sessions' leases could not be renewed: ${messageOf(error)}`,
        );
      }
    }
  }
}
