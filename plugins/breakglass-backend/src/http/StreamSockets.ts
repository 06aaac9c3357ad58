import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  BreakglassError,
  failureOf,
  streamRequestSchema,
  type StreamRequest,
} from '@tower/plugin-breakglass-common/internal';
import { finished } from 'node:stream/promises';
import type { WebSocket } from 'ws';
import type { Streams } from '../actions/Streams';
import type { AuditLog } from '../audit/AuditLog';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import { noteFailure } from './failures';
import { parse } from './parse';
import { StreamClient } from './StreamClient';

interface StreamSocketsDeps {
  store: SessionStore;
  streams: Streams;
  audit: AuditLog;
  settings: Settings;
  logger: LoggerService;
}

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
