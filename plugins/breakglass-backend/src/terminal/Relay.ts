import {
  closeCodes,
  type EndReason,
  type TerminalStatus,
} from '@tower/plugin-breakglass-common/internal';
import type { WebSocket } from 'ws';
import { seconds, type Clock } from '../clock';
import type { Recording } from '../recording/Recording';
import type { Settings } from '../settings';
import { InputRate } from './InputRate';
import type { Shell } from './Shell';
import {
  reconnectCode,
  replacedReason,
  TerminalClient,
} from './TerminalClient';

export type Warnings = Pick<
  TerminalStatus,
  'idleSecondsLeft' | 'recordingNearlyFull' | 'activityNearlyFull'
>;

/** A commit that takes longer is an outage, which whoever types must hear of. */
const stallMs = 2 * seconds;

/** Joins at most one browser to a shell. The two share no bytes except through the recording. */
export class Relay {
  /** Since when no terminal has been attached, and no stream open. */
  detachedAt: number | undefined;

  private client: TerminalClient | undefined;
  private warnings: Warnings = {};
  private open = true;
  private told = '';
  private readonly rate: InputRate;

  constructor(
    readonly recording: Recording,
    readonly shell: Shell,
    private readonly settings: Settings,
    private readonly clock: Clock,
  ) {
    this.detachedAt = clock();
    this.rate = new InputRate(settings.limits.inputBytesPerSecond, clock);
    shell.on('connection', () => this.tellChanges());
    shell.on('attended', () => (this.detachedAt &&= clock()));
  }

  /** Whether a key would reach the shell now. */
  get takesKeys(): boolean {
    return this.shell.connected && !this.isStalled;
  }

  attach(socket: WebSocket, offset: number): void {
    if (!this.open || socket.readyState !== socket.OPEN) {
      socket.close(reconnectCode, 'Reconnect');
      return;
    }
    const printed = this.recording.durable.o;
    if (offset > printed) {
      socket.close(
        closeCodes.malformed,
        `The offset is past the output, which has ${printed} bytes`,
      );
      return;
    }
    this.replaceClient();
    const client: TerminalClient = new TerminalClient({
      socket,
      offset,
      recording: this.recording,
      rate: this.rate,
      resizes: this.shell.resizesFrom(offset),
      limits: this.settings.limits,
      clocks: this.settings.clocks,
      clock: this.clock,
      onInput: keys => this.shell.type(keys),
      onResize: size => this.shell.resize(size),
      onRoom: limit => this.shell.allow(limit),
      onPing: () => this.tellStatus(),
      onGone: () => {
        if (this.client !== client) return;
        this.client = undefined;
        this.detachedAt = this.clock();
      },
    });
    this.client = client;
    this.detachedAt = undefined;
    this.tellStatus();
  }

  /** Called at each tick of the session's clocks, so what it tells costs a key nothing. */
  warn(warnings: Warnings): void {
    this.warnings = warnings;
    this.tellChanges();
    this.client?.acknowledge();
  }

  /** Takes no more keys, stops the shell, and tells the browser. False if the supervisor did not confirm. */
  async end(reason: EndReason, patience: number): Promise<boolean> {
    this.open = false;
    this.client?.stopListening();
    const stopped = await this.shell.stop(patience);
    await this.client?.end(reason);
    return stopped;
  }

  /** Lets go of both ends and leaves the shell running, for another backend to take. */
  async close(isReplaced?: Promise<boolean>): Promise<void> {
    this.open = false;
    this.shell.close();
    this.client?.stopListening();
    if (await isReplaced) this.replaceClient();
    else this.client?.close(reconnectCode, 'Reconnect');
  }

  private replaceClient(): void {
    this.client?.close(closeCodes.replaced, replacedReason);
  }

  private get isStalled(): boolean {
    return this.recording.waitingMs > stallMs;
  }

  private get status(): TerminalStatus {
    // A first attempt that is still under way is no news.
    const detail = this.isStalled
      ? "The portal's database is not answering, so nothing can be recorded."
      : this.shell.problem;
    return { connected: detail === undefined, detail, ...this.warnings };
  }

  private tellChanges(): void {
    if (JSON.stringify(this.status) !== this.told) this.tellStatus();
  }

  private tellStatus(): void {
    this.told = JSON.stringify(this.status);
    this.client?.tell({ type: 'status', ...this.status });
  }
}
