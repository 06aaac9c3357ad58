import type { Knex } from 'knex';
import { createHash, randomBytes } from 'node:crypto';
import type { Clock } from '../clock';

const hashOf = (ticket: string) =>
  createHash('sha256').update(ticket).digest('hex');

/** A browser cannot put a token on a WebSocket, so it gets a ticket: one session, one use, a short life. */
export class TicketStore {
  constructor(
    private readonly deps: { db: Knex; clock: Clock; lifeMs: number },
  ) {}

  async issue(sessionId: string): Promise<string> {
    const ticket = randomBytes(32).toString('base64url');
    await this.deps.db('tickets').insert({
      hash: hashOf(ticket),
      session_id: sessionId,
      expires_at: this.deps.clock() + this.deps.lifeMs,
    });
    return ticket;
  }

  async redeem(sessionId: string, ticket: string): Promise<boolean> {
    const deleted = await this.deps
      .db('tickets')
      .where({ hash: hashOf(ticket), session_id: sessionId })
      .where('expires_at', '>', this.deps.clock())
      .delete();
    return deleted === 1;
  }

  async dropExpired(): Promise<void> {
    await this.deps
      .db('tickets')
      .where('expires_at', '<=', this.deps.clock())
      .delete();
  }
}
