import {
  outputs,
  type Output,
  type StreamMessage,
} from '@tower/plugin-breakglass-common/internal';
import type { Writable } from 'node:stream';
import type { WebSocket } from 'ws';
import { seconds } from '../clock';
import type { Settings } from '../settings';

const silentPingsAllowed = 3;
const lastPing = 'last';

/** The requester's end of a stream. */
export class StreamClient {
  isOpen = false;

  constructor(
    private readonly socket: WebSocket,
    private readonly settings: Settings,
  ) {
    let silentPings = 0;
    const pings = setInterval(() => {
      // A socket that is not read shows no sign of life.
      if (!socket.isPaused && ++silentPings > silentPingsAllowed)
        socket.terminate();
      else socket.ping();
    }, settings.clocks.ping);
    const heard = () => (silentPings = 0);
    socket.on('message', heard).on('ping', heard).on('pong', heard);
    socket.on('close', () => clearInterval(pings));
  }

  get isGone(): boolean {
    return this.socket.readyState !== this.socket.OPEN;
  }

  /** From here on, the client's bytes go to `input`, and an empty message ends that. */
  open(input: Writable, onGone: () => void): void {
    const { socket, settings } = this;
    this.isOpen = true;
    input.on('drain', () => socket.resume());
    socket.on('message', (data: Buffer, isBinary) => {
      if (!isBinary || input.writableEnded) return;
      if (data.length > 0) {
        if (!input.write(data)) socket.pause();
      } else {
        input.end();
        socket.resume();
      }
    });
    socket.on('close', onGone);
    if (this.isGone) onGone();
    this.tell({
      type: 'open',
      maxFrameBytes: settings.limits.frameBytes,
      pingSeconds: settings.clocks.ping / seconds,
    });
  }

  tell(message: StreamMessage): void {
    this.socket.send(JSON.stringify(message));
  }

  send(output: Output, data: Buffer): Promise<void> {
    const message = Buffer.concat([Buffer.of(outputs[output]), data]);
    return new Promise(resolve => this.socket.send(message, () => resolve()));
  }

  /** Only once the client has read all: the library cuts a socket off 30 s after its close, however slow its reader. */
  close(): void {
    const { socket } = this;
    socket.removeAllListeners('message').resume();
    socket.on('pong', data => `${data}` === lastPing && socket.close());
    socket.ping(lastPing);
  }
}
