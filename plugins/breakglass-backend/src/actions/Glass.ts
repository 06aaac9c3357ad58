import {
  BreakglassError,
  displayName,
  messageOf,
  openStates,
  termsOf,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import type { AuditLog } from '../audit/AuditLog';
import type { Clock } from '../clock';
import type { DbMutex } from '../database/DbMutex';
import type { Notifier } from '../notifications/Notifier';
import type { Recorder } from '../recording/Recorder';
import { oneOf } from '../sessions/conditions';
import { cancellation, type SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { App, Person } from '../targets/Directory';
import type { Target, Targets } from '../targets/Targets';
import type { Asked, Requests } from './Requests';

export interface GlassDeps {
  targets: Targets;
  requests: Requests;
  store: SessionStore;
  audit: AuditLog;
  notifier: Notifier;
  recorder: Recorder;
  mutex: DbMutex;
  settings: Settings;
  clock: Clock;
}

/** An admin's way round the second person. The alarm comes first, and a review afterwards. */
export class Glass {
  constructor(private readonly deps: GlassDeps) {}

  async break(admin: Person, app: App, request: Asked): Promise<SessionRecord> {
    const { recorder, targets, requests, mutex } = this.deps;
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
    return mutex.runExclusive(`glass ${admin.ref}`, async () => {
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
        onlyIf: { state: oneOf(states) },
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
    const { notifier, settings } = this.deps;
    try {
      await notifier.deliverAlarm(sessionId);
    } catch (error) {
      // The webhook's copy is safe in its queue, and a dead webhook must not keep an admin out.
      if (settings.webhook) return;
      throw new BreakglassError(
        'not-configured',
        `The glass cannot be broken, because nobody would hear of it: there is no webhook, and the notification failed (${messageOf(error)}).`,
      );
    }
  }
}

type Alarm = ReturnType<typeof subjectOf>;

function subjectOf(admin: Person, app: App, request: Asked, target?: Target) {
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
