import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  closeCodes,
  isPassing,
  messageOf,
  type ServerMessage,
} from '@tower/plugin-breakglass-common/internal';
import type { WebSocket } from 'ws';
import type { AuditLog } from '../audit/AuditLog';
import { pause } from '../clock';
import type { RunnerPool } from '../runner/RunnerPool';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import { reconnectCode, replacedReason } from '../terminal/TerminalClient';

interface TerminalSocketsDeps {
  store: SessionStore;
  runners: RunnerPool;
  audit: AuditLog;
  logger: LoggerService;
}

/** Hands a terminal's socket to its session's runner. */
export class TerminalSockets {
  /** The newest socket that waits for each session. */
  private readonly joining = new Map<string, WebSocket>();

  constructor(private readonly deps: TerminalSocketsDeps) {}

  serve(socket: WebSocket, id: string, offset: number): void {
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
