import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { pause } from '../clock';
import type { Lease } from './Lease';
import type { Leases } from './Leases';
import type { Ports } from './ports';
import type { SessionPulse, SessionRecord } from './record';
import { Run } from './Run';
import type { SessionStore } from './SessionStore';

/** The sessions that this backend holds. Backends never call each other: they meet only in the rows. */
export class Runs {
  private readonly runs = new Map<string, Run>();
  private readonly closing = new AbortController();

  constructor(
    private readonly store: SessionStore,
    private readonly leases: Leases,
    private readonly ports: Ports,
  ) {
    void this.heartbeat();
  }

  drive(lease: Lease): Run {
    this.runs.get(lease.id)?.giveWay();
    const run = new Run(lease, this.ports);
    this.runs.set(lease.id, run);
    void run.done.then(
      () => this.runs.get(lease.id) === run && this.runs.delete(lease.id),
    );
    if (this.closing.signal.aborted) run.stop();
    return run;
  }

  /** Passes on a change that this backend made, ahead of the next heartbeat. */
  observe(session: SessionPulse): void {
    this.runs.get(session.id)?.observe(session);
  }

  /** The backend that receives the browser takes the session over. Undefined if another was quicker. */
  async acquire(session: SessionRecord): Promise<Run | undefined> {
    const run = this.runs.get(session.id);
    if (run && run.lease.epoch >= session.epoch) return run;
    // While the store is down only the present holder has the key, and a takeover would strand the shell.
    const { id, bucket, keyObject } = session;
    if (bucket && keyObject)
      await this.ports.recorder.readKey(id, bucket, keyObject);
    return this.take(session, 'browser');
  }

  async adoptAbandoned(): Promise<void> {
    for (const session of await this.leases.abandoned()) {
      // Our own heartbeat was merely late.
      if (this.runs.get(session.id)?.lease.epoch === session.epoch) continue;
      await this.take(session, 'abandoned');
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    const runs = [...this.runs.values()];
    runs.forEach(run => run.stop());
    await this.leases.surrender(runs.map(run => run.lease));
  }

  private async take(
    session: SessionRecord,
    why: 'abandoned' | 'browser',
  ): Promise<Run | undefined> {
    // The sweep outlives `close`, and would take back what was just surrendered.
    if (this.closing.signal.aborted) return undefined;
    const lease = await this.leases.take(session, why);
    return lease && this.drive(lease);
  }

  private async heartbeat(): Promise<void> {
    const { signal } = this.closing;
    for (
      ;
      !signal.aborted;
      await pause(this.ports.settings.clocks.takeover / 15, signal)
    ) {
      if (this.runs.size === 0) continue;
      try {
        await this.leases.renew([...this.runs.values()].map(run => run.lease));
        for (const session of await this.store.pulses([...this.runs.keys()]))
          this.observe(session);
      } catch (error) {
        this.ports.logger.warn(
          `The sessions' leases could not be renewed: ${messageOf(error)}`,
        );
      }
    }
  }
}
