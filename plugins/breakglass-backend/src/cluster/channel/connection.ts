import type { Duplex } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { encodeMessage, FrameParser, type SupervisorFrame } from './frames';
import { openLink } from './link';
import { checkSupervisor, secure } from './tls';
import type { ChannelOptions } from './types';

export interface ConnectionEvents {
  onSecure(supervisor: string): void;
  /** What this throws fails the connection. */
  onFrame(frame: SupervisorFrame): void;
  /** At most once, and never after `close()`. */
  onFailure(error: Error): void;
}

type Settings = Pick<
  ChannelOptions,
  'key' | 'lane' | 'supervisor' | 'pingMs' | 'silenceMs'
>;

/** Most frames have no answer of their own, so a ping follows one after which nothing was heard for this long. */
const probeMs = 1000;

/** Frames over mutual TLS over an attach, watched by pings. It owns the pipe. */
export class Connection {
  private readonly socket: TLSSocket;
  /** Runs while a handshake or a ping is unanswered. */
  private silence?: NodeJS.Timeout;
  private probe?: NodeJS.Timeout;
  private pings?: NodeJS.Timeout;
  private open = true;

  constructor(
    private readonly pipe: Duplex,
    private readonly settings: Settings,
    private readonly events: ConnectionEvents,
  ) {
    this.socket = secure(openLink(pipe, settings.lane), settings.key);
    this.awaitAnswer();

    const lost = () =>
      this.fail(
        pipe.errored ?? new Error('The attach to the debug container closed.'),
      );
    pipe.on('error', error => this.fail(error));
    // Later, so that TLS first hands on what came just before the end.
    pipe.on('end', () => setImmediate(lost));
    pipe.on('close', () => setImmediate(lost));
    if (pipe.destroyed || pipe.readableEnded) setImmediate(lost);

    this.socket.on('error', error => this.fail(explain(error)));
    this.socket.on('end', () =>
      this.fail(new Error('The supervisor closed the channel.')),
    );
    this.socket.once('secureConnect', () => this.guard(() => this.begin()));
  }

  send(frame: Buffer): void {
    if (!this.open) return;
    this.socket.write(frame);
    this.probe ??= setTimeout(() => this.ping(), probeMs);
  }

  /** Lets what was sent leave first, for no longer than the silence allows. */
  close(): void {
    if (!this.stop()) return;
    const timeout = setTimeout(
      () => this.destroy(),
      this.settings.silenceMs,
    ).unref();
    this.socket.end(() =>
      this.pipe.end(() => {
        clearTimeout(timeout);
        this.destroy();
      }),
    );
  }

  private begin(): void {
    this.events.onSecure(
      checkSupervisor(this.socket, this.settings.supervisor),
    );
    this.pings = setInterval(() => this.ping(), this.settings.pingMs);
    const parser = new FrameParser();
    this.socket.on('data', (chunk: Buffer) =>
      this.guard(() => {
        this.stopWaiting();
        for (const frame of parser.feed(chunk)) {
          if (this.open) this.events.onFrame(frame);
        }
      }),
    );
  }

  private ping(): void {
    this.socket.write(encodeMessage('ping'));
    this.awaitAnswer();
  }

  private awaitAnswer(): void {
    const { silenceMs } = this.settings;
    this.silence ??= setTimeout(
      () =>
        this.fail(
          new Error(`The supervisor has not answered for ${silenceMs} ms.`),
        ),
      silenceMs,
    );
  }

  private stopWaiting(): void {
    clearTimeout(this.silence);
    clearTimeout(this.probe);
    this.silence = this.probe = undefined;
  }

  private guard(step: () => void): void {
    try {
      if (this.open) step();
    } catch (error) {
      this.fail(error as Error);
    }
  }

  private fail(error: Error): void {
    if (!this.stop()) return;
    this.destroy();
    this.events.onFailure(error);
  }

  /** False if it had stopped already. */
  private stop(): boolean {
    const wasOpen = this.open;
    this.open = false;
    this.stopWaiting();
    clearInterval(this.pings);
    return wasOpen;
  }

  private destroy(): void {
    this.socket.destroy();
    this.pipe.destroy();
  }
}

function explain(error: NodeJS.ErrnoException): Error {
  const message = error.code?.endsWith('ALERT_BAD_CERTIFICATE')
    ? "The supervisor refused this key: it is not the session's."
    : `The sealed channel broke (${error.code ?? error.message}).`;
  return new Error(message, { cause: error });
}
