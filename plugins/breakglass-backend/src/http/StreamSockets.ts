import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  BreakglassError,
  failureOf,
  outputs,
  streamRequestSchema,
  type Output,
  type StreamMessage,
  type StreamRequest,
} from '@tower/plugin-breakglass-common/internal';
import type { Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { WebSocket } from 'ws';
import type { Streams } from '../actions/Streams';
import type { AuditLog } from '../audit/AuditLog';
import { seconds } from '../clock';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import { noteFailure } from './failures';
import { parse } from './parse';

interface StreamSocketsDeps {
  store: SessionStore;
  streams: Streams;
  audit: AuditLog;
  settings: Settings;
  logger: LoggerService;
}

const silentPingsAllowed = 3;
const lastPing = 'last';

/** Joins a socket to one command, or to one forwarded connection. Only the requester has a ticket for it. */
export class StreamSockets {
  constructor(private readonly deps: StreamSocketsDeps) {}

  serve(socket: WebSocket, id: string): void {
    const client = new StreamClient(socket, this.deps.settings);
    socket.once('message', async (first: Buffer) => {
      const { store, audit, logger, settings } = this.deps;
      let attempt;
      try {
        const request = parseRequest(first);
        const session = await store.get(id);
        attempt = {
          actor: session.requester,
          action: request.type,
          sessionId: id,
        };
        await (request.type === 'run'
          ? this.run(client, session, request.argv)
          : this.forward(client, session, request.destination));
      } catch (thrown) {
        if (client.isGone) return;
        const context = { audit, logger, ...settings.limits };
        const error = await noteFailure(
          context,
          thrown as Error,
          client.isOpen ? undefined : attempt,
        );
        client.tell({ type: 'error', ...failureOf(error) });
      } finally {
        client.close();
      }
    });
  }

  private async run(
    client: StreamClient,
    session: SessionRecord,
    argv: string[],
  ): Promise<void> {
    const command = await this.deps.streams.run(session, {
      argv,
      onOutput: (output, data) => client.send(output, data),
    });
    client.open(command.stdin, () => command.close());
    client.tell({ type: 'exit', code: await command.exited });
  }

  private async forward(
    client: StreamClient,
    session: SessionRecord,
    destination?: string,
  ): Promise<void> {
    const server = await this.deps.streams.forward(session, destination);
    client.open(server, () => server.destroy());
    try {
      for await (const data of server.iterator({ destroyOnReturn: false }))
        await client.send('stdout', data);
      client.tell({ type: 'eof' });
      if (destination) await finished(server);
    } catch {
      throw new BreakglassError(
        'cluster-unavailable',
        'The connection to the pod broke.',
      );
    }
  }
}

function parseRequest(message: Buffer): StreamRequest {
  let json: unknown;
  try {
    json = JSON.parse(message.toString());
  } catch {
    throw new BreakglassError('malformed', 'The first message must be JSON.');
  }
  return parse(streamRequestSchema, json);
}

/** The requester's end of a stream. */
class StreamClient {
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
    for (const event of ['message', 'ping', 'pong'])
      socket.on(event, () => (silentPings = 0));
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
