import {
  clientMessageSchema,
  closeCodes,
  outputWindow,
  type ClientMessage,
  type EndReason,
  type Resize,
  type ServerMessage,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import type { WebSocket } from 'ws';
import { pause, seconds, type Clock } from '../clock';
import type { Recording } from '../recording/Recording';
import type { Clocks, Limits } from '../settings';
import { Backlog } from './Backlog';
import { Feed } from './Feed';
import type { InputRate } from './InputRate';

export interface TerminalClientOptions {
  socket: WebSocket;
  offset: number;
  recording: Recording;
  rate: InputRate;
  resizes: Resize[];
  limits: Limits;
  clocks: Clocks;
  clock: Clock;
  onInput(keys: Buffer): void;
  onResize(size: TerminalSize): void;
  /** The browser has room for output up to this offset. */
  onRoom(limit: number): void;
  onPing(): void;
  onGone(): void;
}

/** WebSocket's own code for "reconnect": the service is restarting. */
export const reconnectCode = 1012;
export const replacedReason = 'The terminal was opened somewhere else';

/** What a frame costs at least, so that tiny ones cannot flood the journal. */
const frameCost = 32;
const silentPingsAllowed = 3;

/** The browser's end of the relay: one socket that speaks `breakglass.v1`. */
export class TerminalClient {
  private readonly output: Feed;
  private readonly backlog: Backlog;
  private readonly pings: NodeJS.Timeout;
  private silentPings = 0;
  private listening = true;
  private owesAck = true;

  constructor(private readonly options: TerminalClientOptions) {
    const { socket, offset, recording, resizes, limits, clocks } = options;
    this.tell({
      type: 'hello',
      history: recording.durable.o,
      resizes,
      input: recording.inputTaken,
      disconnectSeconds: clocks.disconnect / seconds,
      maxFrameBytes: limits.frameBytes,
      maxSize: limits.terminalSize,
      pingSeconds: clocks.ping / seconds,
    });
    this.backlog = new Backlog(offset, options.clock);
    this.output = new Feed({
      recording,
      direction: 'o',
      offset,
      window: this.backlog.allowed,
      frameBytes: limits.frameBytes,
      // Waiting for the write bounds memory even if a client acknowledges what it has not read.
      send: data => new Promise(resolve => socket.send(data, () => resolve())),
      onError: () => this.close(reconnectCode, 'The journal could not be read'),
    });
    options.onRoom(this.output.limit);
    this.pings = setInterval(() => this.ping(), clocks.ping);
    socket.on('pong', () => (this.silentPings = 0));
    socket.on('message', (data: Buffer, isBinary) =>
      this.receive(data, isBinary),
    );
    socket.on('close', () => this.leave());
  }

  tell(message: ServerMessage): void {
    this.options.socket.send(JSON.stringify(message));
  }

  /** Tells how far the input is recorded. A browser that types and hears nothing gives its socket up. */
  acknowledge(): void {
    if (!this.owesAck) return;
    const { socket, recording, clocks } = this.options;
    // While the socket is not read, there may be keys in it.
    this.owesAck =
      socket.isPaused || recording.durable.i < recording.inputTaken;
    this.tell({
      type: 'ack',
      offset: recording.durable.i,
      idleSeconds: Math.max(
        0,
        Math.floor((clocks.idle - recording.idleMs) / seconds),
      ),
    });
  }

  stopListening(): void {
    this.listening = false;
  }

  /** Sends the last output, unless the browser is far behind or not reading, and then `ended`. */
  async end(reason: EndReason): Promise<void> {
    const sent = new AbortController();
    void this.output.drain(8 * outputWindow).then(() => sent.abort());
    await pause(2 * seconds, sent.signal);
    this.tell({ type: 'ended', reason });
    this.close(closeCodes.ended, 'The session has ended');
  }

  close(code: number, reason: string): void {
    this.options.socket.resume();
    this.options.socket.close(code, reason);
    this.leave();
  }

  private leave(): void {
    this.stopListening();
    this.output.close();
    clearInterval(this.pings);
    this.options.onGone();
  }

  private ping(): void {
    // A socket that is not read shows no pongs.
    if (!this.options.socket.isPaused) this.silentPings++;
    if (this.silentPings > silentPingsAllowed) {
      this.options.socket.terminate();
      return;
    }
    this.options.socket.ping();
    this.options.onPing();
  }

  private receive(data: Buffer, isBinary: boolean): void {
    this.silentPings = 0;
    if (!this.listening) return;
    if (isBinary) {
      this.options.onInput(data);
      void this.pace(data.length);
      return;
    }
    const message = parseMessage(data);
    const problem = message
      ? this.obey(message)
      : 'A text frame must be a resize or an ack or a keep-alive, in JSON';
    if (problem) this.close(closeCodes.malformed, problem);
  }

  /** Answers what is wrong with the message, if anything. */
  private obey(message: ClientMessage): string | undefined {
    const { recording, limits, onRoom, onResize } = this.options;
    if (message.type === 'ack') {
      this.backlog.noteAck(message.offset);
      if (!this.output.acknowledge(message.offset, this.backlog.allowed))
        return 'The ack names an offset that was not sent';
      onRoom(this.output.limit);
      return undefined;
    }
    if (message.type === 'keep-alive') {
      recording.keepAlive();
      void this.pace(0);
      return undefined;
    }
    const { cols, rows } = message;
    if (Math.max(cols, rows) > limits.terminalSize) {
      return `A terminal has at most ${limits.terminalSize} columns and rows`;
    }
    onResize({ cols, rows });
    void this.pace(0);
    return undefined;
  }

  /** Stops reading the socket until the journal and the rate allow more. It never waits for the shell, which may be waiting for an ack. */
  private async pace(bytes: number): Promise<void> {
    const { socket, rate, recording } = this.options;
    this.owesAck = true;
    rate.spend(Math.max(bytes, frameCost));
    if (socket.isPaused) return;
    socket.pause();
    // A failed recording ends the session, which closes this socket.
    await recording.settled().catch(() => {});
    while (this.listening && rate.debtMs > 0)
      await pause(Math.min(rate.debtMs, 1 * seconds));
    this.silentPings = 0;
    socket.resume();
  }
}

function parseMessage(data: Buffer): ClientMessage | undefined {
  try {
    return clientMessageSchema.parse(JSON.parse(data.toString()));
  } catch {
    return undefined;
  }
}
