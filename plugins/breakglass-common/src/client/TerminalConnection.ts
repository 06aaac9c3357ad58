import { failureOf, isPassing, type Failure } from '../errors';
import {
  closeCodes,
  outputWindow,
  type ClientMessage,
  type Resize,
  type ServerMessage,
  type TerminalSize,
  type TerminalStatus,
} from '../socket';
import type { SocketAddress } from './BreakglassClient';
import { KeyGate } from './KeyGate';

/** Only `live` takes keys, and not while `keysLost`. */
export type ConnectionState =
  | { phase: 'connecting' | 'restoring' | 'replaced' | 'ended' }
  | { phase: 'reconnecting' | 'refused'; detail?: string }
  | { phase: 'live'; status: TerminalStatus; keysLost: boolean };

export interface ConnectionPorts {
  /** Gets a fresh ticket for the output from this byte on. */
  address(offset: number): Promise<SocketAddress>;
  open(address: SocketAddress): WebSocket;
  /** Calls `done` once the bytes are processed, and before any later bytes are. */
  write(bytes: Uint8Array, done: () => void, isReplay: boolean): void;
  /** Resizes the screen once the bytes written so far are processed. */
  replayResize(size: TerminalSize): void;
  /** Fits the screen to its room, with no side over `maxSize`. */
  fit(maxSize: number): TerminalSize;
  onState(state: ConnectionState): void;
}

type Hello = Extract<ServerMessage, { type: 'hello' }>;

export const noWebSocket =
  "The portal answers, but no WebSocket gets through to it. A proxy in front of it, such as Backstage's gateway plugin, is probably not passing them. An admin must route /api/breakglass to the backend with WebSockets allowed.";

const helloTimeoutMs = 15_000;
/** The portal acknowledges a key within a second, even one that has no echo. */
const answerTimeoutMs = 4000;
const missedPings = 3;
const retryMs = { first: 250, longest: 4000 };

/** One session's terminal socket, kept alive: every byte reaches the screen once, in order. */
export class TerminalConnection {
  private socket?: WebSocket;
  private hello?: Hello;
  private status: TerminalStatus = { connected: true };
  private readonly gate = new KeyGate();
  /** Those of the replay that lie ahead. */
  private resizes: Resize[] = [];
  private sentSize?: string;
  private awaitsAnswer = false;
  private disconnectMs?: number;
  private detachedAt?: number;
  private idleAt = Infinity;
  private received = 0;
  private processed = 0;
  private acknowledged = 0;
  private failures = 0;
  /** Sockets in a row that had a ticket and have not opened, the present one included. */
  private unopened = 0;
  /** Grows whenever an attempt is given up, so that its late ticket is ignored. */
  private attempt = 0;
  /** The wait for the next attempt, or for a sign of life from this one. */
  private timer?: ReturnType<typeof setTimeout>;

  private readonly ports: ConnectionPorts;

  constructor(ports: ConnectionPorts) {
    this.ports = ports;
  }

  /** When the session ends if this client goes away now. Undefined before the portal has said. */
  get returnBy(): number | undefined {
    const { disconnectMs, detachedAt = Date.now(), idleAt } = this;
    return disconnectMs && Math.min(detachedAt + disconnectMs, idleAt);
  }

  /** Also takes the terminal back from another tab. */
  connect(): void {
    this.stop({ phase: 'connecting' });
    this.failures = 0;
    this.gate.open();
    this.dial();
  }

  /** Input is dropped, never queued, while it cannot reach the shell: it would run later, unseen. */
  send(bytes: Uint8Array): void {
    const { socket, hello, gate } = this;
    if (!socket || !hello || this.stateAfter(hello).phase !== 'live') {
      gate.noteDropped(bytes);
      return;
    }
    const wasShut = gate.isShut;
    if (!gate.admits(bytes)) return;
    for (let at = 0; at < bytes.length; at += hello.maxFrameBytes) {
      socket.send(bytes.subarray(at, at + hello.maxFrameBytes));
    }
    if (!this.awaitsAnswer) this.expectWithin(answerTimeoutMs);
    this.awaitsAnswer = true;
    if (wasShut) this.report();
  }

  /** Takes keys again, after some were lost. */
  resumeTyping(): void {
    this.gate.open();
    this.report();
  }

  keepAlive(): void {
    if (this.hello) this.tell({ type: 'keep-alive' });
  }

  /** Fits the screen, and tells the shell if its size changed. A replay keeps its own sizes until it is over. */
  resize(): void {
    if (!this.hello || this.processed < this.hello.history) return;
    const { cols, rows } = this.ports.fit(this.hello.maxSize);
    if (this.sentSize === `${cols}x${rows}`) return;
    this.sentSize = `${cols}x${rows}`;
    this.tell({ type: 'resize', cols, rows });
  }

  close(): void {
    this.attempt += 1;
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onopen = null;
      this.socket.onmessage = null;
      this.socket.onclose = null;
      this.socket.close();
    }
    this.detachedAt ??= Date.now();
    this.socket = undefined;
    this.hello = undefined;
    this.sentSize = undefined;
  }

  private async dial(): Promise<void> {
    const { attempt } = this;
    this.expectWithin(helloTimeoutMs);
    try {
      const address = await this.ports.address(this.received);
      if (attempt === this.attempt) this.listen(this.ports.open(address));
    } catch (error) {
      if (attempt !== this.attempt) return;
      const failure = failureOf(error);
      if (failure.code === 'wrong-state') this.stop({ phase: 'ended' });
      else if (isWorthRetrying(failure)) this.retry(failure.message);
      else this.stop({ phase: 'refused', detail: failure.message });
    }
  }

  private listen(socket: WebSocket): void {
    this.socket = socket;
    this.acknowledged = this.received;
    this.unopened += 1;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => (this.unopened = 0);
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === 'string') this.onMessage(JSON.parse(data));
      else this.onOutput(new Uint8Array(data));
      this.awaitsAnswer = false;
      if (this.hello)
        this.expectWithin(this.hello.pingSeconds * missedPings * 1000);
    };
    socket.onclose = ({ code, reason }) => {
      if (code === closeCodes.replaced) this.stop({ phase: 'replaced' });
      else if (code === closeCodes.malformed)
        this.stop({ phase: 'refused', detail: reason });
      // A proxy can close with the code for "ended" too. The next ticket tells which it was.
      else this.retry();
    };
  }

  private onMessage(message: ServerMessage): void {
    if (message.type === 'ended') {
      this.stop({ phase: 'ended' });
    } else if (message.type === 'hello') {
      this.onHello(message);
    } else if (message.type === 'ack') {
      this.idleAt = Date.now() + message.idleSeconds * 1000;
    } else if (message.type === 'status') {
      this.status = message;
      if (message.connected) this.failures = 0;
      this.report();
    }
  }

  private onHello(hello: Hello): void {
    this.hello = hello;
    this.status = { connected: true };
    this.resizes = hello.resizes ?? [];
    this.disconnectMs = hello.disconnectSeconds * 1000;
    this.detachedAt = undefined;
    this.gate.noteArrived(hello.input);
    this.resize();
    this.report();
  }

  /** Splits at each resize, and where the history ends, so that the first new query is answered and the last old one is not. */
  private onOutput(bytes: Uint8Array): void {
    const history = this.hello?.history ?? 0;
    for (let rest = bytes; rest.length > 0;) {
      while (this.resizes[0]?.offset <= this.received)
        this.ports.replayResize(this.resizes.shift()!);
      const stop = this.resizes[0]?.offset ?? history;
      const part =
        stop > this.received ? rest.subarray(0, stop - this.received) : rest;
      rest = rest.subarray(part.length);
      this.received += part.length;
      const end = this.received;
      this.ports.write(part, () => this.onProcessed(end), end <= history);
    }
  }

  private onProcessed(offset: number): void {
    this.processed = offset;
    if (!this.hello) return;
    if (offset === this.hello.history) {
      this.resize();
      this.report();
    }
    const unacknowledged = offset - this.acknowledged;
    if (
      unacknowledged >= outputWindow / 4 ||
      (unacknowledged > 0 && offset === this.received)
    ) {
      this.acknowledged = offset;
      this.tell({ type: 'ack', offset });
    }
  }

  private stateAfter({ history }: Hello): ConnectionState {
    if (!this.status.connected)
      return { phase: 'reconnecting', detail: this.status.detail };
    return this.processed < history
      ? { phase: 'restoring' }
      : { phase: 'live', status: this.status, keysLost: this.gate.isShut };
  }

  private report(): void {
    if (this.hello) this.ports.onState(this.stateAfter(this.hello));
  }

  private tell(message: ClientMessage): void {
    this.socket?.send(JSON.stringify(message));
  }

  /** A dead network closes nothing, so silence counts as a lost socket. */
  private expectWithin(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.retry('The portal stopped answering.'),
      ms,
    );
  }

  private retry(detail?: string): void {
    if (!this.socket) this.unopened = 0;
    // One can be a replica that stopped between the ticket and the socket.
    const why = this.unopened > 1 ? noWebSocket : detail;
    this.stop({ phase: 'reconnecting', detail: why });
    this.timer = setTimeout(
      () => this.dial(),
      Math.min(retryMs.first * 2 ** this.failures, retryMs.longest),
    );
    this.failures += 1;
  }

  private stop(state: ConnectionState): void {
    this.close();
    this.ports.onState(state);
  }
}

/** To give up is to lose the session, so a fault in the portal and a token that is being renewed count too. */
function isWorthRetrying(failure: Failure): boolean {
  return (
    isPassing(failure) || ['internal', 'unauthenticated'].includes(failure.code)
  );
}
