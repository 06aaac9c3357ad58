import type { LoggerService } from '@backstage/backend-plugin-api';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import type { AuditEvent, Follower } from '../audit/AuditLog';
import { minutes, seconds, within, type Clock } from '../clock';
import { reasonOf } from '../reasonOf';
import type { SessionStore } from '../sessions/SessionStore';
import {
  AbsentChannelError,
  isNews,
  type Channel,
  type News,
  type Subject,
} from './news';

interface Letter {
  serial: number;
  id: string;
  channel: string;
  session_id: string;
  event: string;
  at: number | string;
  attempts: number;
  due_at: number;
}

/** How long one attempt may take, and so how long its letter is hidden from other backends. */
const attemptMs = 10 * seconds;
const longestWait = 5 * minutes;
/** About an hour's worth. A plugin that is being deployed looks absent too. */
const attemptsAtAbsent = 20;

/** News is stored with the event that causes it, and delivered at least once, however long a channel is down. */
export class Outbox implements Follower {
  constructor(
    private readonly db: Knex,
    private readonly store: SessionStore,
    private readonly channels: [notifications: Channel, ...others: Channel[]],
    private readonly logger: LoggerService,
    private readonly clock: Clock,
  ) {}

  async within(event: AuditEvent, trx: Knex.Transaction): Promise<void> {
    if (!isNews(event)) return;
    const at = this.clock();
    const letter = {
      id: randomUUID(),
      session_id: event.sessionId ?? '',
      event: JSON.stringify(event),
      at,
    };
    // The first attempt at an alarm's notification is left to `deliverAlarm`, whose caller waits for it.
    const dueAt = (channel: Channel) =>
      event.type === 'alarm' && channel === this.channels[0]
        ? at + attemptMs
        : at;
    await trx('outbox').insert(
      this.channels.map(channel => ({
        ...letter,
        channel: channel.name,
        due_at: dueAt(channel),
      })),
    );
  }

  committed(event: AuditEvent): void {
    if (!isNews(event)) return;
    this.deliverDue(event.sessionId).catch(error =>
      this.logger.warn(`The outbox could not be read: ${messageOf(error)}`),
    );
  }

  /** The channels go side by side, so that a dead one holds up no other. */
  async deliverDue(sessionId?: string): Promise<void> {
    await Promise.all(
      this.channels.map(async channel => {
        const due = await this.letters(channel, sessionId)
          .where('due_at', '<=', this.clock())
          .limit(10);
        for (const letter of due) {
          if (!(await this.claim(letter))) continue;
          await this.deliver(channel, letter).catch(error =>
            this.postpone(letter, error),
          );
        }
      }),
    );
  }

  /** Throws unless everyone has been notified when it returns. */
  async deliverAlarm(sessionId: string): Promise<void> {
    const [notifications] = this.channels;
    const [letter] = await this.letters(notifications, sessionId);
    // An earlier attempt at the same glass has delivered it.
    if (!letter) return;
    try {
      await this.deliver(notifications, letter);
    } catch (error) {
      await this.postpone(letter, error);
      throw error;
    }
  }

  private letters({ name }: Channel, sessionId?: string) {
    return this.db<Letter>('outbox')
      .where({ channel: name, ...(sessionId && { session_id: sessionId }) })
      .orderBy('serial');
  }

  private async claim({ serial, attempts }: Letter): Promise<boolean> {
    const claimed = await this.db('outbox')
      .where({ serial, attempts })
      .update({ attempts: attempts + 1, due_at: this.clock() + attemptMs });
    return claimed === 1;
  }

  private async deliver(
    channel: Channel,
    { serial, id, at, event: stored }: Letter,
  ): Promise<void> {
    const event: News['event'] = JSON.parse(stored);
    const subject = await this.subjectOf(event);
    await within(
      attemptMs,
      channel.deliver({ id, at: Number(at), event, subject }),
    );
    await this.db('outbox').where({ serial }).delete();
  }

  private async subjectOf({
    type,
    details,
    sessionId,
  }: AuditEvent): Promise<Subject | undefined> {
    if (type === 'alarm') return details as unknown as Subject;
    return sessionId ? this.store.get(sessionId) : undefined;
  }

  private async postpone(
    { serial, channel, attempts }: Letter,
    error: unknown,
  ): Promise<void> {
    const letter = this.db('outbox').where({ serial });
    if (error instanceof AbsentChannelError && attempts >= attemptsAtAbsent) {
      this.logger.warn(`A message was dropped, because ${error.message}.`);
      await letter.delete();
      return;
    }
    if (!(error instanceof AbsentChannelError))
      this.logger.warn(
        `The ${channel} channel failed, and will be tried again: ${reasonOf(error)}`,
      );
    await letter.update({
      due_at: this.clock() + Math.min(2 ** attempts * seconds, longestWait),
    });
  }
}
