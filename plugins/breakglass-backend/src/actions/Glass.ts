import {
  BreakglassError,
  displayName,
  failureOf,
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
import { holdsPod, whyBusy, type Wanted } from '../sessions/busy';
import { oneOf } from '../sessions/conditions';
import { cancellation, type SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { App, Person } from '../targets/Directory';
import { whyNotGlassBreaker, type Ownership } from '../targets/ownership';
import { whyHooksRefuse } from '../targets/RequestHooks';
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

/** The way round the second person. The alarm comes first, and a review afterwards. */
export class Glass {
  constructor(private readonly deps: GlassDeps) {}

  async break(
    person: Person,
    app: App,
    request: Asked,
  ): Promise<SessionRecord> {
    const { recorder, targets, requests, mutex } = this.deps;
    // These only read. A failure is thrown after the alarm, so that an attempt that fails is known too.
    const replacing = requests.replacedBy(person, app, request);
    const resolving = requests.resolve(person, app, request);
    // By itself too, since the pin must hold for a pod that has gone.
    const pinning = targets.pinnedOwnerOf(app, request).catch(() => undefined);
    const [, resolution] = await Promise.allSettled([replacing, resolving]);
    const pinnedOwner =
      resolution.status === 'fulfilled'
        ? resolution.value.pinnedOwner
        : await pinning;
    const target = assertBreakable(
      person,
      { ...app, pinnedOwner },
      request,
      resolution,
    );

    const subject = { ...subjectOf(person, app, request, target), pinnedOwner };
    // In turn, so that a request which comes twice finds its first alarm.
    return mutex.runExclusive(`glass ${person.ref}`, async () => {
      const earlier = await this.earlierAttempt(subject);
      if (earlier?.session) return earlier.session;
      const id = earlier?.id ?? (await this.recordAlarm(subject));
      await this.deliverAlarm(id);

      recorder.assertConfigured();
      const [replaced, resolved] = [await replacing, await resolving];
      const refusal =
        (await requests.whyRefused(person, app, resolved)) ?? resolved.refusal;
      if (refusal) throw refusal;
      await this.clearTheWay({
        ...subject,
        podUid: resolved.pod.metadata?.uid ?? '',
      });
      return requests.create(id, person, app, request, resolved, replaced);
    });
  }

  /** The glass is broken because a request went unanswered, so that request must not hold the person's place, or the pod's. */
  private async clearTheWay(wanted: Wanted): Promise<void> {
    const { store, clock, settings } = this.deps;
    const { requester, cluster, namespace } = wanted;
    const states = ['unproved', 'requested'] as const;
    const isInTheWay = (other: SessionRecord) =>
      states.some(state => state === other.state) &&
      (holdsPod(other, wanted) ||
        (other.requester === requester &&
          other.cluster === cluster &&
          other.namespace === namespace));
    const rivals = await store.rivalsOf(wanted);
    const staying = rivals.filter(other => !isInTheWay(other));
    // The glass is about to be refused as busy, so it would gain nothing by cancelling.
    if (whyBusy(wanted, 'ready', staying, settings.limits.sessionsPerPerson))
      return;

    const error: Failure = {
      code: 'busy',
      message: `${displayName(requester)} broke the glass instead.`,
    };
    for (const { id } of rivals.filter(isInTheWay)) {
      await store.move(id, 'cancel', {
        actor: requester,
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
      // The webhook's copy is safe in its queue, and a dead webhook must not keep anyone out.
      if (settings.webhook) return;
      throw new BreakglassError(
        'not-configured',
        `The glass cannot be broken, because nobody would hear of it: there is no webhook, and the notification failed (${messageOf(error)}).`,
      );
    }
  }
}

/** No alarm sounds where there is no glass, or for someone who may not break it. Answers the target, if it was found. */
function assertBreakable(
  person: Person,
  app: Ownership,
  { namespace }: Asked,
  resolution: PromiseSettledResult<Target>,
): Target | undefined {
  const unentitled = whyNotGlassBreaker(person, app);
  if (unentitled) throw unentitled;
  if (resolution.status === 'rejected') {
    // An owner has no glass in another app's namespace.
    if (!person.isAdmin && failureOf(resolution.reason).code === 'not-a-target')
      throw resolution.reason;
    return undefined;
  }
  const target = resolution.value;
  const refusal = whyHooksRefuse(target.verdicts);
  if (refusal && !person.isAdmin) throw refusal;
  if (target.needsApproval) return target;
  throw new BreakglassError(
    'malformed',
    `breakGlass: ${namespace} is Ground, so there is no glass to break.`,
  );
}

type Alarm = ReturnType<typeof subjectOf>;

function subjectOf(person: Person, app: App, request: Asked, target?: Target) {
  const { cluster, namespace, pod, reason, incidentUrl, replaces } = request;
  return {
    requester: person.ref,
    entityRef: app.ref,
    cluster,
    namespace,
    pod,
    container: target?.container ?? request.container,
    reason,
    incidentUrl,
    replaces,
    ...(target?.terms ?? termsOf(request)),
  };
}
