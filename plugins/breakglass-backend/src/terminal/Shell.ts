import {
  messageOf,
  outputWindow,
  type Resize,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { EventEmitter } from 'node:events';
import type { Duplex } from 'node:stream';
import { pause, seconds } from '../clock';
import {
  openChannel,
  type Channel,
  type ChannelExit,
  type ChannelKey,
  type ChannelLane,
  type Greetings,
  type Interrupt,
} from '../cluster/channel';
import { resizeData } from '../recording/resizes';
import type { Recording } from '../recording/Recording';
import { Feed } from './Feed';
import type { Typists } from '../Typists';

export interface ShellOptions {
  recording: Recording;
  typists: Typists;
  attach(lane: ChannelLane): Promise<Duplex>;
  key: ChannelKey;
  epoch: number;
  supervisor?: string;
  /** Until the recording has a resize. */
  size: TerminalSize;
  greetings: Greetings;
  endsAt: number;
  pingMs: number;
}

const inputWindow = 128 * 1024;
const acksPerWindow = 4;
const ackDelayMs = 5;
const silenceMs = 7 * seconds;
/** Ctrl-C, Ctrl-Z and Ctrl-\. */
const signalKeys = [0x03, 0x1a, 0x1c];

/** A session's holder begins at the turn of its epoch. */
export const laneAt = (turn: number): ChannelLane =>
  turn % 2 === 1 ? 'stdout' : 'stderr';

/** The pod's end of the relay: the sealed channel, with the recording between it and everything else. */
export class Shell extends EventEmitter<{
  connection: [];
  exit: [ChannelExit];
  /** A command, a download or a forward was open, through whichever backend. */
  attended: [];
}> {
  /** Why there is no channel, after one was lost or refused. */
  problem: string | undefined;
  exit: ChannelExit | undefined;
  supervisor: string | undefined;
  /** Why the node has no broker, if it has none. */
  unbrokered: string | undefined;
  /** Where the supervisor serves downloads and forwarded connections. */
  port: number | undefined;
  /** The supervisor's own count of events, which includes those of the streams. */
  events = 0;
  endsAt: number;

  private link: { channel: Channel; input: Feed } | undefined;
  private connecting: Promise<void> | undefined;
  private readonly closed = new AbortController();
  private turn: number;
  private limit: number;
  private told = { limit: 0, events: 0, records: 0 };
  private lateAck: NodeJS.Timeout | undefined;
  private announcedResize: Resize | undefined;
  /** The newest signal key, until it is durable and announced. */
  private interrupt: Interrupt | undefined;

  constructor(private readonly options: ShellOptions) {
    super();
    this.supervisor = options.supervisor;
    this.endsAt = options.endsAt;
    this.turn = options.epoch;
    this.limit = options.recording.durable.o + outputWindow;
    // Listens before any feed does, so that keys do not overtake these.
    options.recording.on('durable', () => {
      this.announceResize();
      this.announceInterrupt();
      this.acknowledgeSoon();
    });
  }

  get keyFingerprint(): string {
    return this.options.key.fingerprint;
  }

  get connected(): boolean {
    return this.link !== undefined;
  }

  /** One attempt. Once it succeeds, a lost channel is opened again until `close`. */
  async connect(): Promise<void> {
    if (this.link) return;
    this.connecting ??= this.open().finally(
      () => (this.connecting = undefined),
    );
    await this.connecting;
  }

  async keepConnecting(): Promise<void> {
    const { signal } = this.closed;
    for (
      let wait = 100;
      !signal.aborted && !this.link && !this.exit;
      wait = Math.min(2 * wait, 1 * seconds)
    ) {
      try {
        await this.connect();
      } catch (error) {
        this.lost(error);
        await pause(wait, signal);
      }
    }
  }

  /** Lets the shell print up to this offset. */
  allow(limit: number): void {
    if (limit <= this.limit) return;
    this.limit = limit;
    this.acknowledgeSoon();
  }

  type(keys: Buffer): void {
    const { recording } = this.options;
    if (keys.length === 1 && signalKeys.includes(keys[0]))
      this.interrupt = { offset: recording.inputTaken, key: keys[0] };
    recording.append('i', keys);
  }

  resize(size: TerminalSize): void {
    this.options.recording.append('r', resizeData(size));
  }

  /** The sizes at which the output from this offset on was printed. */
  resizesFrom(offset: number): Resize[] {
    const { resizes, o: printed } = this.options.recording.durable;
    return [
      { ...this.sizeAt(offset), offset },
      ...resizes.filter(resize => resize.offset > offset),
    ].filter(resize => resize.offset < printed);
  }

  extend(endsAt: number): void {
    if (endsAt <= this.endsAt) return;
    this.endsAt = endsAt;
    this.link?.channel.extend(new Date(endsAt));
  }

  /** Ends every process of the session. False if the supervisor did not confirm it in time. */
  async stop(patience: number): Promise<boolean> {
    const confirmed = new AbortController();
    const end = () => this.link?.channel.end();
    const confirm = () => confirmed.abort();
    this.on('connection', end).on('exit', confirm);
    end();
    void this.keepConnecting();
    if (!this.exit) await pause(patience, confirmed.signal);
    this.off('connection', end).off('exit', confirm);
    // The supervisor leaves once its last output is acknowledged.
    await this.options.recording.settled().catch(() => {});
    this.acknowledge();
    return this.exit !== undefined;
  }

  close(): void {
    this.closed.abort();
    this.unlink();
  }

  private async open(): Promise<void> {
    const { recording, typists, attach, key, epoch, greetings, pingMs } =
      this.options;
    await recording.settled();
    // A frozen attach blocks its stream for all later ones, so each new owner or attempt takes the other.
    const lane = laneAt(this.turn);
    const pipe = await attach(lane);
    const channel = await openChannel(pipe, {
      key,
      lane,
      epoch,
      greetings,
      pingMs,
      silenceMs,
      outputOffset: recording.durable.o,
      activityOffset: recording.durable.events,
      recordOffset: recording.durable.records,
      size: this.sizeAt(Infinity),
      endsAt: new Date(this.endsAt),
      supervisor: this.supervisor,
      onOutput: data => recording.append('o', data),
      onActivity: json => recording.append('a', Buffer.from(json)),
      onRecord: record => recording.append('s', record),
      onPong: ({ attended, busy, events }) => {
        this.events = events;
        if (attended) this.emit('attended');
        if (busy) recording.keepAlive();
      },
      onInputAck: offset => this.link?.input.acknowledge(offset),
      onExit: exit => {
        this.exit = exit;
        this.emit('exit', exit);
      },
      onClose: error => this.reconnect(error),
    });
    if (this.closed.signal.aborted) {
      channel.close();
      return;
    }
    const input = new Feed({
      recording,
      direction: 'i',
      offset: channel.inputOffset,
      window: inputWindow,
      frameBytes: inputWindow,
      send: data => {
        channel.write(data);
        typists.noteKey(key.fingerprint);
      },
      onError: error => this.reconnect(error),
    });
    this.link = { channel, input };
    this.supervisor = channel.supervisor;
    this.unbrokered = channel.unbrokered;
    this.port = channel.port;
    this.problem = undefined;
    // Each may have changed while there was no channel.
    channel.extend(new Date(this.endsAt));
    channel.resize(this.sizeAt(Infinity));
    this.announceInterrupt();
    this.acknowledge();
    this.emit('connection');
  }

  private sizeAt(offset: number): TerminalSize {
    const { recording, size } = this.options;
    const { cols, rows } =
      recording.durable.resizes.filter(each => each.offset <= offset).at(-1) ??
      size;
    return { cols, rows };
  }

  private announceResize(): void {
    const newest = this.options.recording.durable.resizes.at(-1);
    if (newest === this.announcedResize) return;
    this.announcedResize = newest;
    this.link?.channel.resize(this.sizeAt(Infinity));
  }

  /** The key itself waits its turn, which never comes behind a paste that nothing reads. */
  private announceInterrupt(): void {
    const { interrupt, link } = this;
    if (!interrupt || !link) return;
    if (interrupt.offset >= this.options.recording.durable.i) return;
    link.channel.interrupt(interrupt);
    this.interrupt = undefined;
  }

  /** A flood gives way while someone else types, to one window for each late ack. */
  private get givesWay(): boolean {
    return this.options.typists.anyBut(this.keyFingerprint);
  }

  /** An ack crosses the API server as a key does. No echo waits for one, and a flood needs a few for each window. */
  private acknowledgeSoon(): void {
    const { o, events, records } = this.options.recording.durable;
    const window = Math.max(this.limit - o, outputWindow);
    const hasRoom = this.limit - this.told.limit >= window / acksPerWindow;
    // A stream stands still until its record is acknowledged.
    const isAwaited = records > this.told.records;
    if (isAwaited || (hasRoom && !this.givesWay)) this.acknowledge();
    else if (hasRoom || events > this.told.events)
      this.lateAck ??= setTimeout(() => this.acknowledge(), ackDelayMs);
  }

  private acknowledge(): void {
    clearTimeout(this.lateAck);
    this.lateAck = undefined;
    const { o: durable, events, records } = this.options.recording.durable;
    const most = this.givesWay ? durable + outputWindow : Infinity;
    this.told = { limit: Math.min(this.limit, most), events, records };
    this.link?.channel.ack(durable, this.told.limit, events, records);
  }

  private reconnect(error: unknown): void {
    this.unlink();
    if (this.exit) return;
    this.lost(error);
    void this.keepConnecting();
  }

  private lost(error: unknown): void {
    this.turn++;
    this.problem = messageOf(error);
    this.emit('connection');
  }

  private unlink(): void {
    this.link?.input.close();
    this.link?.channel.close();
    this.link = undefined;
  }
}
