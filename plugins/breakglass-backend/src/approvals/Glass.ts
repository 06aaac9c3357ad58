import {
  BreakglassError,
  displayName,
  isFinal,
  messageOf,
  openStates,
  termsOf,
  type Failure,
  type Review,
  type SessionRequest,
} from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import type { AuditLog } from '../audit/AuditLog';
import { iso } from '../clock';
import type { Ports } from '../sessions/ports';
import { cancellation, type SessionRecord } from '../sessions/record';
import type { Requests } from '../sessions/Requests';
import { isExpired } from '../sessions/retention';
import { sealedOf } from '../sessions/sealed';
import { isDueReview, type SessionStore } from '../sessions/SessionStore';
import type { App, Person } from '../targets/Directory';
import type { Target, Targets } from '../targets/Targets';
import type { Outbox } from './Outbox';

export interface GlassDeps extends Pick<
  Ports,
  'settings' | 'clock' | 'recorder' | 'turns'
> {
  targets: Targets;
  requests: Requests;
  store: SessionStore;
  audit: AuditLog;
  outbox: Outbox;
}

/** An admin's way round the second person, and the review that pays for it. */
export class Glass {
  constructor(private readonly deps: GlassDeps) {}

  async break(
    admin: Person,
    app: App,
    request: SessionRequest,
  ): Promise<SessionRecord> {
    const { recorder, targets, requests, turns } = this.deps;
    // This only reads. Its failure is thrown after the alarm, so that an attempt that fails is known too.
    const resolving = targets.resolve(admin, app, request);
    const target = await resolving.catch(() => undefined);
    if (target?.needsApproval === false) {
      throw new BreakglassError(
        'malformed',
        `breakGlass: ${request.namespace} is Ground, so there is no glass to break.`,
      );
    }

    const subject = subjectOf(admin, app, request, target);
    // In turn, so that a request which comes twice finds its first alarm.
    return turns.take(`glass ${admin.ref}`, async () => {
      const earlier = await this.earlierAttempt(subject);
      if (earlier?.session) return earlier.session;
      const id = earlier?.id ?? (await this.recordAlarm(subject));
      await this.deliverAlarm(id);

      recorder.assertConfigured();
      const resolved = await resolving;
      const refusal =
        (await requests.whyRefused(admin, app, resolved)) ?? resolved.refusal;
      if (refusal) throw refusal;
      await this.clearTheWay(admin, resolved);
      return requests.create(id, admin, app, request, resolved);
    });
  }

  async review(
    person: Person,
    session: SessionRecord,
    review: Review,
    { mayPlay }: { mayPlay: boolean },
  ): Promise<SessionRecord> {
    const { audit, store, settings, clock } = this.deps;
    const refuse = (why: string) => new BreakglassError('wrong-state', why);
    if (!session.glassBroken) throw refuse('Only a broken glass is reviewed.');
    if (!isFinal(session.state))
      throw refuse('A session is reviewed once it is over.');
    // With no recording, because it never started or has expired, the alarm is what is reviewed.
    const unplayed =
      Boolean(session.bucket) &&
      !session.review &&
      !isExpired(session, settings, clock()) &&
      !(await audit.hasPlayed(person.ref, session.id));
    // A recording that cannot be played is itself a concern.
    if (
      unplayed &&
      (review.verdict === 'ok' || (mayPlay && (await this.isPlayable(session))))
    )
      throw refuse('Play the recording before you record a verdict.');

    const reviewed = await store.amend(session.id, 'review', {
      actor: person.ref,
      onlyIf: isDueReview,
      changes: { review: { ...review, by: person.ref, at: iso(clock()) } },
      details: { ...review, ...(unplayed && { unplayed }) },
    });
    if (!reviewed) throw refuse('This session has already been reviewed.');
    return reviewed;
  }

  async chaseReviews(): Promise<void> {
    const { store, settings, clock } = this.deps;
    const steps = [
      ['review-reminder', settings.clocks.reviewReminder],
      ['review-escalation', settings.clocks.reviewEscalation],
    ] as const;
    for (const [chased, [type, after]] of steps.entries()) {
      for (const id of await store.dueToChase(clock() - after, chased)) {
        await store.amend(id, type, {
          onlyIf: row => row.where(isDueReview).where({ chased }),
          changes: { chased: chased + 1 },
        });
      }
    }
  }

  private async isPlayable(session: SessionRecord): Promise<boolean> {
    const { recorder, settings } = this.deps;
    try {
      const firstByte = { start: 0, end: 0 };
      (await recorder.read(sealedOf(session, settings), firstByte)).destroy();
      return true;
    } catch {
      return false;
    }
  }

  /** The glass is broken because a request went unanswered, so that request must not hold the admin's place, or the pod's. */
  private async clearTheWay(
    admin: Person,
    { cluster, pod, terms }: Target,
  ): Promise<void> {
    const { store, clock } = this.deps;
    const error: Failure = {
      code: 'busy',
      message: `${displayName(admin.ref)} broke the glass instead.`,
    };
    const states = ['unproved', 'requested'] as const;
    const [own] = await store.list({
      requester: admin.ref,
      states: openStates,
    });
    // The admin is about to be refused as busy, so nobody's request is in the way.
    if (own && !states.some(state => state === own.state)) return;
    for (const waiting of await store.list({ states })) {
      const holdsPod =
        terms.mode === 'live' &&
        waiting.mode === 'live' &&
        waiting.cluster === cluster &&
        waiting.podUid === pod.metadata?.uid;
      if (!holdsPod && waiting.requester !== admin.ref) continue;
      await store.move(waiting.id, 'cancel', {
        actor: admin.ref,
        onlyIf: row => row.whereIn('state', states),
        changes: cancellation(clock(), error),
        details: { ...error },
      });
    }
  }

  /** The same request, made just now: either it was refused, or its session is still open. */
  private async earlierAttempt(
    subject: Alarm,
  ): Promise<{ id: string; session?: SessionRecord } | undefined> {
    const { audit, store, settings } = this.deps;
    const id = await audit.sameAlarm(
      subject.requester,
      subject,
      settings.clocks.approval,
    );
    if (!id) return undefined;
    const [session] = await store.getMany([id]);
    return !session || openStates.includes(session.state)
      ? { id, session }
      : undefined;
  }

  /** Answers the id that its session will have. */
  private async recordAlarm(subject: Alarm): Promise<string> {
    const sessionId = randomUUID();
    await this.deps.audit.record({
      type: 'alarm',
      actor: subject.requester,
      sessionId,
      details: subject,
    });
    return sessionId;
  }

  private async deliverAlarm(sessionId: string): Promise<void> {
    const { outbox, settings } = this.deps;
    try {
      await outbox.deliverAlarm(sessionId);
    } catch (error) {
      // The webhook's copy is safe in the outbox, and a dead webhook must not keep an admin out.
      if (settings.webhook) return;
      throw new BreakglassError(
        'not-configured',
        `The glass cannot be broken, because nobody would hear of it: there is no webhook, and the notification failed (${messageOf(error)}).`,
      );
    }
  }
}

type Alarm = ReturnType<typeof subjectOf>;

function subjectOf(
  admin: Person,
  app: App,
  request: SessionRequest,
  target?: Target,
) {
  const { cluster, namespace, pod, reason, incidentUrl } = request;
  return {
    requester: admin.ref,
    entityRef: app.ref,
    cluster,
    namespace,
    pod,
    container: target?.container ?? request.container,
    reason,
    incidentUrl,
    ...(target?.terms ?? termsOf(request)),
  };
}
