import {
  additionsOf,
  allows,
  BreakglassError,
  displayName,
  type Approval,
  type SessionRequest,
  type Verdict,
  type Via,
} from '@tower/plugin-breakglass-common/internal';
import { lineageOf } from '@tower/plugin-breakglass-node/internal';
import { randomUUID } from 'node:crypto';
import { iso, type Clock } from '../clock';
import type { Recorder } from '../recording/Recorder';
import { above } from '../sessions/conditions';
import { cancellation, type SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { App, Person } from '../targets/Directory';
import { whyHooksRefuse, type RequestHooks } from '../targets/RequestHooks';
import type { Target, Targets } from '../targets/Targets';
import type { Locks } from './Locks';
import type { Proofs } from './Proofs';
import { refuseAsUntimely, wrongState } from './refusals';

/** A request, how the portal takes it to have come, and what the hooks said of its requester. */
export type Asked = Omit<SessionRequest, 'via'> & {
  via: Via;
  onCall: Verdict[];
};

export interface RequestsDeps {
  store: SessionStore;
  targets: Targets;
  hooks: RequestHooks;
  locks: Locks;
  proofs: Proofs;
  recorder: Recorder;
  settings: Settings;
  clock: Clock;
  /** The database forgets everything at a restart. */
  volatile: boolean;
}

/** A request, in the order of its life, up to Start. Who may take each step is decided before these are called. */
export class Requests {
  constructor(private readonly deps: RequestsDeps) {}

  async ask(person: Person, app: App, request: Asked): Promise<SessionRecord> {
    this.deps.recorder.assertConfigured();
    const replaced = await this.replacedBy(person, app, request);
    const target = await this.resolve(person, app, request);
    const refusal =
      whyUnexpected(request, target) ?? whyHooksRefuse(target.verdicts);
    if (refusal) throw refusal;
    return this.create(randomUUID(), person, app, request, target, replaced);
  }

  /** What a whole request would get, with the hooks' verdicts on it. */
  async resolve(person: Person, app: App, request: Asked): Promise<Target> {
    const { targets, hooks } = this.deps;
    const target = await targets.resolve(person, app, request);
    return hooks.check(person, app, request, target);
  }

  /** The session that a request names in `replaces`, if it may. */
  async replacedBy(
    person: Person,
    app: App,
    { replaces, cluster, namespace }: Asked,
  ): Promise<SessionRecord | undefined> {
    if (!replaces) return undefined;
    const [session] = await this.deps.store.getMany([replaces]);
    // One answer for both, so that nobody learns of another person's session.
    if (session?.requester !== person.ref)
      throw new BreakglassError(
        'not-allowed',
        'You can replace only a session of your own.',
      );
    if (session.state !== 'active') throw wrongState(session, 'replace');
    if (
      session.entityRef !== app.ref ||
      session.cluster !== cluster ||
      session.namespace !== namespace
    )
      throw new BreakglassError(
        'malformed',
        `replaces: that session is on ${displayName(session.entityRef)} in ${session.cluster}/${session.namespace}, so this one must be too.`,
      );
    return session;
  }

  /** Why this person can have no session in an environment, whatever its terms. */
  async whyRefused(
    person: Person,
    app: App,
    place: Pick<Target, 'cluster' | 'tier' | 'approval'>,
  ): Promise<BreakglassError | undefined> {
    if (place.tier === 'flight' && this.deps.volatile) {
      return new BreakglassError(
        'not-configured',
        "This portal's database is in memory, so a restart would lose a recording. It serves Ground sessions only.",
      );
    }
    const lock = await this.deps.locks.whyLocked({
      requester: person.ref,
      entityRef: app.ref,
      cluster: place.cluster,
    });
    return lock ?? this.deps.proofs.whyUnavailable(place);
  }

  async create(
    id: string,
    person: Person,
    app: App,
    request: Asked,
    target: Target,
    replaced?: SessionRecord,
  ): Promise<SessionRecord> {
    const { store, proofs, clock, settings } = this.deps;
    const refusal =
      (await this.whyRefused(person, app, target)) ?? target.refusal;
    if (refusal) throw refusal;

    const glassBroken = request.breakGlass === true;
    const waits = target.needsApproval && !glassBroken;
    const signer = await proofs.signerFor(person, target);
    const onceProved = waits ? ('requested' as const) : ('approved' as const);
    const asked = {
      state: signer ? ('unproved' as const) : onceProved,
      entityRef: app.ref,
      cluster: request.cluster,
      namespace: request.namespace,
      environment: target.environment,
      pod: request.pod,
      container: target.container,
      image: target.image,
      ...target.terms,
      reason: request.reason,
      via: request.via,
      incidentUrl: request.incidentUrl,
      tier: target.tier,
      tierEnforcedBy: target.tierEnforcedBy,
      approval: target.needsApproval
        ? (target.approval ?? 'portal')
        : undefined,
      glassBroken,
      replaces: replaced?.id,
      verdicts: target.verdicts,
    };
    const podUid = target.pod.metadata?.uid ?? '';
    const lineage = lineageOf(target.pod, target.container, target.terms);
    const now = clock();
    return store.create(
      {
        ...asked,
        id,
        requester: person.ref,
        signer,
        pinnedOwner: target.pinnedOwner,
        podUid,
        lineage,
        added:
          replaced &&
          additionsOf(
            { ...replaced, sources: replaced.lineage?.sources },
            { ...asked, podUid, sources: lineage.sources },
          ),
        notices: target.notices,
        tierReason: target.tierReason,
        createdAt: now,
        lapsesAt:
          now + (waits ? settings.clocks.request : settings.clocks.approval),
      },
      asked,
    );
  }

  /** The requester signs in for the terms, which the levels above `portal` ask for. */
  async attest(
    person: Person,
    session: SessionRecord,
    token?: string,
  ): Promise<SessionRecord> {
    const { store, proofs, settings, clock } = this.deps;
    const { request, approval } = settings.clocks;
    const [transition, wait] = session.glassBroken
      ? (['attest-alone', approval] as const)
      : (['attest', request] as const);
    if (!allows(session.state, transition))
      throw wrongState(session, 'sign in for');

    const now = clock();
    const proved = await proofs.accept(person, session, token, now + wait);
    const attested = await store.move(session.id, transition, {
      actor: person.ref,
      onlyIf: { lapsesAt: above(now) },
      changes: proved.changes,
      details: proved.details,
    });
    return attested ?? refuseAsUntimely(store, session, 'sign in for', clock());
  }

  async approve(
    person: Person,
    session: SessionRecord,
    { note, token }: Approval,
  ): Promise<SessionRecord> {
    const { store, proofs, settings, clock } = this.deps;
    if (!allows(session.state, 'approve')) throw wrongState(session, 'approve');

    const now = clock();
    const lapsesAt = now + settings.clocks.approval;
    const proved = await proofs.accept(person, session, token, lapsesAt);
    const approved = await store.move(session.id, 'approve', {
      actor: person.ref,
      onlyIf: { lapsesAt: above(now) },
      changes: {
        decision: decision(true, person, now, note),
        ...proved.changes,
      },
      details: { note, ...proved.details },
    });
    return approved ?? refuseAsUntimely(store, session, 'approve', clock());
  }

  async deny(
    person: Person,
    session: SessionRecord,
    { note }: Pick<Approval, 'note'>,
  ): Promise<SessionRecord> {
    const { store, clock } = this.deps;
    const now = clock();
    const denied = await store.move(session.id, 'deny', {
      actor: person.ref,
      onlyIf: { lapsesAt: above(now) },
      changes: {
        decision: decision(false, person, now, note),
        ...cancellation(now),
      },
      details: { note },
    });
    return denied ?? refuseAsUntimely(store, session, 'deny', clock());
  }

  async cancel(person: Person, session: SessionRecord): Promise<SessionRecord> {
    const { store, clock } = this.deps;
    const error =
      person.ref === session.requester
        ? undefined
        : ({
            code: 'cancelled',
            message: `${displayName(person.ref)} cancelled this request.`,
          } as const);
    const cancelled = await store.move(session.id, 'cancel', {
      actor: person.ref,
      changes: cancellation(clock(), error),
      details: error,
    });
    return cancelled ?? refuseAsUntimely(store, session, 'cancel', clock());
  }
}

/** A form shows the tier that it last heard of, and the session must be the one that it described. */
function whyUnexpected(
  { expectedTier, namespace }: Asked,
  { tier, tierReason }: Target,
): BreakglassError | undefined {
  if (!expectedTier || expectedTier === tier) return undefined;
  return new BreakglassError(
    'target-changed',
    `The tier of ${namespace} has changed. ${tierReason} Check the terms, and ask again.`,
  );
}

function decision(
  approved: boolean,
  by: Person,
  at: number,
  note?: string,
): SessionRecord['decision'] {
  return { approved, by: by.ref, at: iso(at), note: note || undefined };
}
