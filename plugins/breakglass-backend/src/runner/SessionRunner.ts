import { failureOf, messageOf } from '@tower/plugin-breakglass-common/internal';
import type { WebSocket } from 'ws';
import { pause, seconds } from '../clock';
import { isDatabaseDown } from '../database/connection';
import { FencedError } from '../recording/Journal';
import type {
  Changes,
  SessionStatus,
  StartedSession,
} from '../sessions/record';
import { greetings } from '../terminal/greeting';
import { Relay } from '../terminal/Relay';
import { Shell } from '../terminal/Shell';
import { reconnectCode } from '../terminal/TerminalClient';
import type { PhaseContext, Ports } from './context';
import { DebugPod } from './DebugPod';
import { Keys } from './Keys';
import type { Lease } from './Lease';
import { cleanUpSession } from './phases/cleanup';
import { monitorSession } from './phases/monitor';
import { sealSession } from './phases/seal';
import { startSession } from './phases/start';

/** Makes true what a session's row says, for as long as this backend holds its lease. */
export class SessionRunner {
  readonly done: Promise<void>;
  /** Resolves once the header is stored, or the start has failed. */
  readonly headerSettled: Promise<void>;

  private settleHeader = () => {};
  private relay: Promise<Relay> | undefined;
  private interruption = new AbortController();
  private readonly stopping = new AbortController();
  /** An end that has been decided, and may not have reached the database yet. */
  private ending: Changes | undefined;
  private journalFailure: { detail: string; at: number } | undefined;
  private readonly keys: Keys;

  constructor(
    readonly lease: Lease,
    private readonly ports: Ports,
  ) {
    this.keys = new Keys(lease, ports.recorder);
    const headerStored = new Promise<void>(
      resolve => (this.settleHeader = resolve),
    );
    this.done = this.reconcile().finally(() => this.closeRelay());
    this.headerSettled = Promise.race([headerStored, this.done]);
  }

  /** Hears of a change to the row. It may be an old one, so each effect only ever goes forward. */
  observe({ epoch, state, endsAt = 0 }: SessionStatus): void {
    if (epoch > this.lease.epoch) this.giveWay();
    if (state === 'ending') this.interruption.abort();
    this.withRelay(relay => relay.shell.extend(endsAt));
  }

  async attach(socket: WebSocket, offset: number): Promise<void> {
    const session = await this.lease.read();
    if (this.stopping.signal.aborted || session.state !== 'active') {
      socket.close(reconnectCode, 'Reconnect');
      return;
    }
    (await this.openRelay(session)).attach(socket, offset);
  }

  /** Lets go of the session and leaves it as it is. */
  stop(): void {
    this.stopping.abort();
    this.closeRelay();
  }

  /** The same, for a newer lease. If a second tab took that, this one must not reconnect and take it back. */
  giveWay(): void {
    if (this.stopping.signal.aborted) return;
    this.stopping.abort();
    this.closeRelay(this.lease.wasTakenByBrowser().catch(() => false));
    this.saveJournalFailure().catch(error =>
      this.ports.logger.warn(
        `That session ${this.lease.id} could not be recorded was not stored: ${messageOf(error)}`,
      ),
    );
  }

  private async reconcile(): Promise<void> {
    for (let wait = 0; !this.stopping.signal.aborted;) {
      try {
        if (await this.advance()) return;
        wait = 0;
      } catch (error) {
        if (error instanceof FencedError) this.giveWay();
        if (this.stopping.signal.aborted) return;
        this.settleHeader();
        this.ports.logger.warn(
          `Session ${this.lease.id} is held up, and will be tried again: ${messageOf(error)}`,
        );
        await this.lease.note({ delay: messageOf(error) }).catch(() => {});
        wait = Math.min(2 * wait + 250, 5 * seconds);
        await pause(wait, this.stopping.signal);
      }
    }
  }

  /** Does the work of the row's present state. True when none is left. */
  private async advance(): Promise<boolean> {
    const { lease, ports } = this;
    this.interruption = new AbortController();
    await this.saveJournalFailure();
    if (this.ending) {
      const { endReason: reason, endDetail: detail, error } = this.ending;
      await lease.move('end', {
        changes: { ...this.ending, endedAt: ports.clock() },
        details: { reason, detail, error: error && { ...error } },
      });
      this.ending = undefined;
    }

    const session = await lease.read();
    const context: PhaseContext = {
      session,
      lease,
      keys: this.keys,
      ports,
      signal: AbortSignal.any([this.interruption.signal, this.stopping.signal]),
      relay: () => this.openRelay(session),
      closeRelay: () => this.closeRelay(),
      onHeaderStored: this.settleHeader,
      saveJournalFailure: () => this.saveJournalFailure(),
    };
    switch (session.state) {
      case 'starting':
        await startSession(context).catch(error => {
          // After the database's outage the start runs again from the top.
          if (error instanceof FencedError || isDatabaseDown(error))
            throw error;
          if (!context.signal.aborted)
            this.ending = {
              endReason: 'start-failed',
              error: failureOf(error),
            };
        });
        return false;
      case 'active': {
        // Only now, so that a start which fails costs the requester nothing.
        await lease.handOver(session, ports.clock());
        const ending = await monitorSession(context);
        this.ending ??= ending && {
          endReason: ending.reason,
          endDetail: ending.detail,
          exitCode: ending.exitCode,
        };
        return false;
      }
      case 'ending':
        // A start that can be tried again has given up its lease.
        return (await cleanUpSession(context)) === 'reopened';
      default:
        await sealSession(context);
        await lease.release();
        return true;
    }
  }

  private async saveJournalFailure(): Promise<void> {
    if (!this.journalFailure) return;
    const { detail, at } = this.journalFailure;
    await this.lease.endUnrecorded(detail, at);
    this.journalFailure = undefined;
  }

  private openRelay(session: StartedSession): Promise<Relay> {
    this.stopping.signal.throwIfAborted();
    this.relay ??= this.buildRelay(session).catch(error => {
      this.relay = undefined;
      throw error;
    });
    return this.relay;
  }

  private async buildRelay(session: StartedSession): Promise<Relay> {
    const { lease, ports } = this;
    const key = await this.keys.channel();
    if (!key) throw new Error('The shell has already stopped');
    const debugPod = new DebugPod(session, ports);
    const recording = await ports.recorder.resume(
      session,
      await this.keys.session(),
      lease.fence(),
    );
    const shell = new Shell({
      recording,
      typists: ports.typists,
      attach: lane => debugPod.attach(lane),
      key,
      epoch: lease.epoch,
      supervisor: session.supervisor,
      size: session.terminalSize,
      greetings: greetings(session),
      endsAt: session.endsAt,
      pingMs: Math.min(10 * seconds, ports.settings.clocks.disconnect / 4),
    });
    const relay = new Relay(recording, shell, ports.settings, ports.clock);
    recording.on('durable', waitedMs =>
      ports.meters.relayDelay.record(waitedMs / seconds),
    );
    recording.on('error', error => {
      if (error instanceof FencedError) {
        this.giveWay();
        return;
      }
      // At once, because the database may not be able to take the transition either.
      void relay.end('recording-failed', 0);
      this.journalFailure = { detail: messageOf(error), at: ports.clock() };
      this.interruption.abort();
    });
    return relay;
  }

  private closeRelay(isReplaced?: Promise<boolean>): void {
    this.withRelay(relay => void relay.close(isReplaced));
    this.relay = undefined;
  }

  private withRelay(use: (relay: Relay) => void): void {
    // A relay that could not be built has been reported to whoever asked for it.
    this.relay?.then(use, () => {});
  }
}
