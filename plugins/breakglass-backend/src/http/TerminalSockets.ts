import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  BreakglassError,
  closeCodes,
  failureOf,
  isPassing,
  messageOf,
  socketProtocol,
  ticketProtocolPrefix,
  type ServerMessage,
} from '@tower/plugin-breakglass-common/internal';
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocketServer, type WebSocket } from 'ws';
import type { AuditLog } from '../audit/AuditLog';
import { pause } from '../clock';
import type { RunnerPool } from '../runner/RunnerPool';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { TicketStore } from '../sessions/TicketStore';
import type { Settings } from '../settings';
import { reconnectCode, replacedReason } from '../terminal/TerminalClient';
import type { UpgradeHandler } from './upgrades';

const route =
  /^\/api\/breakglass\/sessions\/([0-9a-f-]{36})\/terminal(?:\?(.*))?$/;

interface TerminalSocketsDeps {
  tickets: TicketStore;
  store: SessionStore;
  runners: RunnerPool;
  audit: AuditLog;
  portalOrigins: string[];
  settings: Settings;
  logger: LoggerService;
}

/** The door to the terminal: checks an upgrade, then hands the socket to the session's runner. */
export class TerminalSockets implements UpgradeHandler {
  private readonly server: WebSocketServer;
  /** The newest socket that waits for each session. */
  private readonly joining = new Map<string, WebSocket>();

  constructor(private readonly deps: TerminalSocketsDeps) {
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
    const [, id, query] = route.exec(request.url ?? '') ?? [];
    socket.on('error', () => socket.destroy());
    this.admit(request, id, new URLSearchParams(query)).then(
      offset =>
        this.server.handleUpgrade(request, socket, head, webSocket =>
          this.serve(webSocket, id, offset),
        ),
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

  private serve(socket: WebSocket, id: string, offset: number): void {
    // The library has closed the socket by then, with the code that says why.
    socket.on('error', () => {});
    // Keys that come early wait in the socket until there is a recording to take them.
    socket.pause();
    // Paused, an older one shows no sign of having been closed, and could be the last to attach.
    this.joining.get(id)?.close(closeCodes.replaced, replacedReason);
    this.joining.set(id, socket);
    this.join(socket, id, offset)
      .catch(error => {
        this.deps.logger.warn(
          `A terminal of session ${id} could not be joined: ${messageOf(error)}`,
        );
        socket.close(reconnectCode, 'Reconnect');
      })
      .finally(() => {
        if (this.joining.get(id) === socket) this.joining.delete(id);
        socket.resume();
      });
  }

  private async join(
    socket: WebSocket,
    id: string,
    offset: number,
  ): Promise<void> {
    const { store, runners, audit } = this.deps;
    let session = await store.get(id);
    // Taking over a start would only begin it again.
    for (
      let wait = 10;
      isStartUndecided(session);
      wait = Math.min(wait + 2, 500)
    ) {
      if (socket.readyState !== socket.OPEN) return;
      if (wait === 500) socket.ping();
      await pause(wait);
      session = await store.get(id);
    }

    if (session.endReason) {
      socket.send(
        JSON.stringify({
          type: 'ended',
          reason: session.endReason,
        } satisfies ServerMessage),
      );
      socket.close(closeCodes.ended, 'The session has ended');
      return;
    }
    if (session.state !== 'active') {
      socket.close(reconnectCode, 'The session did not start');
      return;
    }
    await audit.record({
      type: 'attach',
      actor: session.requester,
      sessionId: id,
      details: { offset },
    });
    const runner = await runners.acquire(session);
    if (runner) await runner.attach(socket, offset);
    else socket.close(reconnectCode, 'Reconnect');
  }
}

/** A start that failed for a passing cause may yet be undone by its cleanup, so that it is no end. */
function isStartUndecided({ state, endReason, error }: SessionRecord): boolean {
  const mayBeUndone = endReason === 'start-failed' && error && isPassing(error);
  return state === 'starting' || (state === 'ending' && Boolean(mayBeUndone));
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
