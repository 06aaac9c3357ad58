import {
  BreakglassError,
  failureOf,
  socketProtocol,
  ticketProtocolPrefix,
} from '@tower/plugin-breakglass-common/internal';
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocketServer } from 'ws';
import type { TicketStore } from '../sessions/TicketStore';
import type { Settings } from '../settings';
import type { StreamSockets } from './StreamSockets';
import type { TerminalSockets } from './TerminalSockets';
import type { UpgradeHandler } from './upgrades';

const route =
  /^\/api\/breakglass\/sessions\/([0-9a-f-]{36})\/(terminal|stream)(?:\?(.*))?$/;

interface SocketsDeps {
  tickets: TicketStore;
  terminals: TerminalSockets;
  streams: StreamSockets;
  portalOrigins: string[];
  settings: Settings;
}

/** The door to a session's WebSockets: checks an upgrade and its ticket, and hands the socket on. */
export class Sockets implements UpgradeHandler {
  private readonly server: WebSocketServer;

  constructor(private readonly deps: SocketsDeps) {
    this.server = new WebSocketServer({
      noServer: true,
      maxPayload: deps.settings.limits.frameBytes,
      handleProtocols: () => socketProtocol,
    });
  }

  wants({ url = '' }: IncomingMessage): boolean {
    return route.test(url);
  }

  handle(request: IncomingMessage, socket: Socket, head: Buffer): void {
    const [, id, kind, query] = route.exec(request.url ?? '') ?? [];
    socket.on('error', () => socket.destroy());
    this.admit(request, id, new URLSearchParams(query)).then(
      offset =>
        this.server.handleUpgrade(request, socket, head, webSocket => {
          // The library has closed the socket by then, with the code that says why.
          webSocket.on('error', () => {});
          if (kind === 'stream') this.deps.streams.serve(webSocket, id);
          else this.deps.terminals.serve(webSocket, id, offset);
        }),
      error => refuse(socket, error),
    );
  }

  close(): void {
    this.server.clients.forEach(client => client.terminate());
  }

  /** Answers the offset to send from. */
  private async admit(
    { headers }: IncomingMessage,
    id: string,
    query: URLSearchParams,
  ): Promise<number> {
    if (
      headers.origin !== undefined &&
      !this.deps.portalOrigins.includes(headers.origin)
    ) {
      throw new BreakglassError(
        'not-allowed',
        "The terminal opens only from the portal's own pages.",
      );
    }
    const offset = query.get('offset') ?? '0';
    if (!/^\d{1,15}$/.test(offset))
      throw new BreakglassError(
        'malformed',
        'offset: must be a number of bytes.',
      );
    const protocols = (headers['sec-websocket-protocol'] ?? '')
      .split(',')
      .map(protocol => protocol.trim());
    if (!protocols.includes(socketProtocol))
      throw new BreakglassError(
        'malformed',
        `The subprotocol must be ${socketProtocol}.`,
      );

    const ticket = protocols
      .find(protocol => protocol.startsWith(ticketProtocolPrefix))
      ?.slice(ticketProtocolPrefix.length);
    if (!ticket || !(await this.deps.tickets.redeem(id, ticket))) {
      throw new BreakglassError(
        'unauthenticated',
        "The ticket is missing, used, expired or another session's. Ask for a new one.",
      );
    }
    return Number(offset);
  }
}

function refuse(socket: Socket, thrown: unknown): void {
  const error =
    thrown instanceof BreakglassError
      ? thrown
      : new BreakglassError(
          'portal-unavailable',
          'The ticket could not be checked.',
        );
  const { name, statusCode } = error;
  const body = JSON.stringify({
    error: { name, ...failureOf(error) },
    response: { statusCode },
  });
  const head = [
    `HTTP/1.1 ${statusCode} ${STATUS_CODES[statusCode]}`,
    'Connection: close',
    'Content-Type: application/json',
    `Content-Length: ${Buffer.byteLength(body)}`,
  ];
  socket.end(`${head.join('\r\n')}\r\n\r\n${body}`, () => socket.destroy());
}
