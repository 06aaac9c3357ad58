import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Knex } from 'knex';
import { randomUUID } from 'node:crypto';
import type { AuditEvent, Follower } from '../audit/AuditLog';
import { hours, minutes, seconds, within, type Clock } from '../clock';
import { JobQueue } from '../database/JobQueue';
import type { SessionStore } from '../sessions/SessionStore';
import type { GroupChannels } from './groupWebhooks';
import {
  AbsentChannelError,
  isAnnounced,
  type Channel,
  type Message,
  type Subject,
} from './messages';

interface NotifierDeps {
  db: Knex;
  store: SessionStore;
  inbox: Channel;
  webhook: Channel | undefined;
  groupWebhooks?: GroupChannels;
  clock: Clock;
  logger: LoggerService;
}

/** The subject is read when it is sent. */
type Queued = Omit<Message, 'subject'> & { group?: string };

const attemptMs = 10 * seconds;
/** A plugin that is being deployed looks absent too. This also outlasts the time in which a glass can reuse its alarm. */
const absencePatience = 1 * hours;

/** A message is stored with the event that causes it, and delivered at least once, however long a channel is down. */
export class Notifier implements Follower {
  readonly inbox: JobQueue<Queued>;
  readonly webhook: JobQueue<Queued> | undefined;
  readonly groupWebhooks: JobQueue<Queued> | undefined;

  constructor(private readonly deps: NotifierDeps) {
    const { db, clock, logger, inbox, webhook, groupWebhooks } = deps;
    // A queue each, so that a dead channel holds up no other.
    const queue = (kind: string, send: (message: Queued) => Promise<void>) =>
      new JobQueue<Queued>({
        db,
        clock,
        logger,
        kind,
        longestWait: 5 * minutes,
        claimMs: attemptMs,
        work: ({ payload }) => send(payload),
      });
    this.inbox = queue('send notifications', message =>
      this.deliver(inbox, message),
    );
    this.webhook =
      webhook &&
      queue('call the webhook', message => this.deliver(webhook, message));
    this.groupWebhooks =
      groupWebhooks &&
      queue("call a group's webhook", message =>
        this.deliverToGroups(groupWebhooks, message),
      );
  }

  async onEvent(
    event: AuditEvent,
    trx: Knex,
  ): Promise<(() => void) | undefined> {
    if (!isAnnounced(event)) return undefined;
    const message = { id: randomUUID(), at: this.deps.clock(), event };
    // An alarm's first attempt is left to `deliverAlarm`, whose caller waits for it.
    const [key, delayMs] =
      event.type === 'alarm' ? [event.sessionId!, attemptMs] : [message.id, 0];
    await this.inbox.add(trx, key, message, delayMs);
    const webhooks = [this.webhook, this.groupWebhooks];
    for (const queue of webhooks) await queue?.add(trx, key, message);
    return () => {
      for (const queue of [this.inbox, ...webhooks]) void queue?.runIfDue(key);
    };
  }

  /** Throws unless everyone has been notified when it returns. An earlier attempt at the same glass may have done that. */
  async deliverAlarm(sessionId: string): Promise<void> {
    await this.inbox.runNow(sessionId);
  }

  /** The catalog cannot be asked in an event's transaction, so a first job makes one for each group that is to hear. */
  private async deliverToGroups(
    channels: GroupChannels,
    message: Queued,
  ): Promise<void> {
    if (message.group) {
      await this.deliver(channels.channelOf(message.group), message);
      return;
    }
    const subject = await this.subjectOf(message.event);
    for (const group of subject ? await channels.groupsToTell(subject) : []) {
      const key = `${message.id} ${group}`;
      await this.groupWebhooks?.add(this.deps.db, key, { ...message, group });
      void this.groupWebhooks?.runIfDue(key);
    }
  }

  private async deliver(channel: Channel, payload: Queued): Promise<void> {
    const { clock, logger } = this.deps;
    const subject = await this.subjectOf(payload.event);
    try {
      await within(attemptMs, channel({ ...payload, subject }));
    } catch (error) {
      const isStale = clock() > payload.at + absencePatience;
      if (!(error instanceof AbsentChannelError && isStale)) throw error;
      logger.warn(`A message was dropped, because ${error.message}.`);
    }
  }

  private async subjectOf({
    type,
    details,
    sessionId,
  }: AuditEvent): Promise<Subject | undefined> {
    if (type === 'alarm') return details as unknown as Subject;
    return sessionId ? this.deps.store.get(sessionId) : undefined;
  }
}
