import {
  allows,
  BreakglassError,
  displayName,
  failureOf,
  openStates,
  type EndRequest,
  type Failure,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { iso, type Clock } from '../clock';
import type { Clusters } from '../cluster/Clusters';
import { containerStatus } from '../cluster/podStatus';
import { assertPoliciesHold } from '../cluster/policies';
import type { Recorder } from '../recording/Recorder';
import type { LeaseStore } from '../runner/LeaseStore';
import type { RunnerPool } from '../runner/RunnerPool';
import { timesFrom } from '../sessions/clocks';
import { above, isSet, oneOf } from '../sessions/conditions';
import {
  approverOf,
  cancellation,
  type SessionRecord,
} from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { App, Directory, Person } from '../targets/Directory';
import { asOnCall, owns } from '../targets/ownership';
import type { Target, Targets } from '../targets/Targets';
import { forceStop } from './forceStop';
import type { Locks } from './Locks';
import { refuseAsUntimely, wrongState } from './refusals';
import { targetAtStart } from './targetAtStart';

export interface SessionActionsDeps {
  store: SessionStore;
  leases: LeaseStore;
  runners: RunnerPool;
  directory: Directory;
  targets: Targets;
  locks: Locks;
  clusters: Clusters;
  recorder: Recorder;
  settings: Settings;
  clock: Clock;
}

/** What people do to a session once it is approved. Who may do it is decided before these are called. */
export class SessionActions {
  constructor(private readonly deps: SessionActionsDeps) {}

  /** Answers once the header is stored. The rest of the start goes on behind. */
  async start(
    person: Person,
    app: App,
    session: SessionRecord,
    terminalSize: TerminalSize,
  ): Promise<SessionRecord> {
    const { recorder, clusters, store, leases, runners, clock, settings } =
      this.deps;
    if (!allows(session.state, 'start')) throw wrongState(session, 'start');
    recorder.assertConfigured();
    await this.deps.locks.assertFree(session);
    await this.assertApprovalStands(session, app);
    const [target] = await Promise.all([
      this.sameTarget(person, app, session),
      assertPoliciesHold(clusters.named(session.cluster), settings),
    ]);

    const now = clock();
    const moved = moveTo(target, session);
    const starting = await store.move(session.id, 'start', {
      actor: person.ref,
      onlyIf: { lapsesAt: above(now), epoch: session.epoch },
      changes: {
        ...timesFrom(now, session.minutes, settings.clocks),
        ...leases.next(session),
        ...moved,
        error: null,
        terminalSize,
        appContainerId: containerStatus(target.pod, session.container)
          ?.containerID,
        progress: { step: 'recording' },
      },
      details: moved && { pod: moved.pod, askedPod: moved.askedPod },
    });
    if (!starting) return refuseAsUntimely(store, session, 'start', clock());
    await runners.drive(leases.held(starting)).headerSettled;

    const current = await store.get(session.id);
    if (current.error && !current.bucket)
      throw new BreakglassError(current.error.code, current.error.message);
    return current;
  }

  async extend(person: Person, session: SessionRecord): Promise<SessionRecord> {
    const { store, runners, clock } = this.deps;
    const { extendsTo } = session;
    if (session.state === 'active' && extendsTo === undefined) {
      throw new BreakglassError(
        'wrong-state',
        'A session can be extended only once. Ask for a new one when it ends.',
      );
    }
    const extended = await store.move(session.id, 'extend', {
      actor: person.ref,
      onlyIf: { extendsTo: isSet, endsAt: above(clock()) },
      changes: { endsAt: extendsTo, extendsTo: null },
      details: { endsAt: extendsTo && iso(extendsTo) },
    });
    if (!extended) return refuseAsUntimely(store, session, 'extend', clock());
    runners.observe(extended);
    return extended;
  }

  async end(
    person: Person,
    session: SessionRecord,
    { restart }: EndRequest,
  ): Promise<SessionRecord> {
    const { store, runners, clock } = this.deps;
    const isOwn = person.ref === session.requester;
    if (restart && !session.restart) {
      throw new BreakglassError(
        'malformed',
        'restart: can be turned off at the end, but not on.',
      );
    }
    if (restart === false && !isOwn) {
      throw new BreakglassError(
        'not-allowed',
        'Only the requester can turn the restart off.',
      );
    }
    const reason = isOwn ? 'ended' : 'terminated';
    const ending = await store.move(session.id, 'end', {
      actor: person.ref,
      changes: {
        endReason: reason,
        endDetail: isOwn ? undefined : `${displayName(person.ref)} ended it.`,
        endedAt: clock(),
        restart,
      },
      details: { reason, restart },
    });
    if (!ending) return refuseAsUntimely(store, session, 'end', clock());
    runners.observe(ending);
    if (!isOwn) await this.stopFollowUps(person, session);
    return ending;
  }

  /** An approval is worth no more than what its giver may do now. */
  private async assertApprovalStands(
    session: SessionRecord,
    app: App,
  ): Promise<void> {
    const { directory, locks } = this.deps;
    const approver = approverOf(session);
    if (!approver) return;
    const refuse = (code: 'locked' | 'not-allowed', why: string) =>
      this.withdraw(
        session,
        new BreakglassError(
          code,
          `The approval no longer counts, because ${displayName(approver)}, who gave it, ${why}. Ask again.`,
        ),
      );
    if (await locks.whyLocked({ requester: approver }))
      await refuse('locked', 'has been locked');
    const ownership = { ...app, pinnedOwner: session.pinnedOwner };
    if (!owns(await directory.person(approver), ownership))
      await refuse('not-allowed', 'is no longer an owner or an admin');
  }

  private async withdraw(
    session: SessionRecord,
    error: BreakglassError,
  ): Promise<never> {
    const { store, clock } = this.deps;
    const failure = failureOf(error);
    await store.move(session.id, 'cancel', {
      changes: cancellation(clock(), failure),
      details: { ...failure },
    });
    throw error;
  }

  /** Cancels the session if what was asked for is no longer what it would get. */
  private async sameTarget(
    person: Person,
    app: App,
    session: SessionRecord,
  ): Promise<Target> {
    const requester = asOnCall(person, session.verdicts);
    return targetAtStart(this.deps, requester, app, session).catch(error => {
      if (failureOf(error).code !== 'target-changed') throw error;
      return this.withdraw(session, error);
    });
  }

  /** Stops the requests that were to replace a session that an admin ended. Otherwise its requester would be back at once. */
  private async stopFollowUps(admin: Person, { id, requester }: SessionRecord) {
    const error: Failure = {
      code: 'cancelled',
      message: `${displayName(admin.ref)} ended the session that this one was to replace.`,
    };
    const open = { requester, replaces: id, state: oneOf(openStates) };
    for (const followUp of await this.deps.store.statuses(open))
      await forceStop(this.deps, followUp.id, {
        actor: admin.ref,
        reason: 'terminated',
        error,
        cancelDetails: { ...error },
      });
  }
}

/** Nothing, unless the pod that Start found is another than the session has. */
function moveTo({ pod, notices }: Target, session: SessionRecord) {
  const { name, uid } = pod.metadata ?? {};
  if (uid === session.podUid) return undefined;
  return {
    pod: name,
    podUid: uid,
    askedPod: session.askedPod ?? session.pod,
    askedPodUid: session.askedPodUid ?? session.podUid,
    notices,
  };
}
