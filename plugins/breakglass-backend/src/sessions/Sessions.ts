import {
  allows,
  BreakglassError,
  displayName,
  failureOf,
  termsOf,
  type EndRequest,
  type TerminalSize,
  type Transition,
} from '@tower/plugin-breakglass-common/internal';
import { containerStatus } from '../cluster/podStatus';
import { assertPoliciesHold } from '../cluster/policies';
import type { App, Directory, Person } from '../targets/Directory';
import { owns } from '../targets/standing';
import type { Target, Targets } from '../targets/Targets';
import { timesFrom } from './clocks';
import type { Leases } from './Leases';
import type { Locks } from './Locks';
import type { Ports } from './ports';
import { approverOf, cancellation, type SessionRecord } from './record';
import type { Runs } from './Runs';
import type { Move, SessionStore } from './SessionStore';

export interface SessionsDeps extends Ports {
  store: SessionStore;
  leases: Leases;
  runs: Runs;
  directory: Directory;
  targets: Targets;
  locks: Locks;
}

/** What people do to sessions. Who may do it is decided before these are called. */
export class Sessions {
  constructor(private readonly deps: SessionsDeps) {}

  async cancel(person: Person, session: SessionRecord): Promise<SessionRecord> {
    const error =
      person.ref === session.requester
        ? undefined
        : ({
            code: 'cancelled',
            message: `${displayName(person.ref)} cancelled this request.`,
          } as const);
    return this.move(session, 'cancel', {
      actor: person.ref,
      changes: cancellation(this.deps.clock(), error),
      details: error,
    });
  }

  /** Answers once the header is stored. The rest of the start goes on behind. */
  async start(
    person: Person,
    app: App,
    session: SessionRecord,
    terminalSize: TerminalSize,
  ): Promise<SessionRecord> {
    const { recorder, clusters, store, leases, runs, clock, settings } =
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
    const starting = await this.move(session, 'start', {
      actor: person.ref,
      onlyIf: row =>
        row.where('lapses_at', '>', now).where({ epoch: session.epoch }),
      changes: {
        ...timesFrom(now, session.minutes, settings.clocks),
        ...leases.first(session),
        error: null,
        terminalSize,
        appContainerId: containerStatus(target.pod, session.container)
          ?.containerID,
        progress: { step: 'recording' },
      },
    });
    await runs.drive(leases.held(starting)).headerSettled;

    const current = await store.get(session.id);
    if (current.error && !current.bucket)
      throw new BreakglassError(current.error.code, current.error.message);
    return current;
  }

  async extend(person: Person, session: SessionRecord): Promise<SessionRecord> {
    const { extendsTo } = session;
    if (session.state === 'active' && extendsTo === undefined) {
      throw new BreakglassError(
        'wrong-state',
        'A session can be extended only once. Ask for a new one when it ends.',
      );
    }
    return this.move(session, 'extend', {
      actor: person.ref,
      onlyIf: row =>
        row.whereNotNull('extends_to').where('ends_at', '>', this.deps.clock()),
      changes: { endsAt: extendsTo, extendsTo: null },
      details: { endsAt: extendsTo && new Date(extendsTo).toISOString() },
    });
  }

  async end(
    person: Person,
    session: SessionRecord,
    { restart }: EndRequest,
  ): Promise<SessionRecord> {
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
    return this.move(session, 'end', {
      actor: person.ref,
      changes: {
        endReason: reason,
        endDetail: isOwn ? undefined : `${displayName(person.ref)} ended it.`,
        endedAt: this.deps.clock(),
        restart,
      },
      details: { reason, restart },
    });
  }

  async lapseDue(): Promise<void> {
    const { store, clock } = this.deps;
    const now = clock();
    for (const id of await store.dueToLapse(now)) {
      await store.move(id, 'lapse', {
        onlyIf: row => row.where('lapses_at', '<=', now),
        changes: cancellation(now),
      });
    }
  }

  /** An approval is worth no more than its giver's standing now. */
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

  /** Decides everything again, and cancels the session if what was asked for is no longer what it would get. */
  private async sameTarget(
    person: Person,
    app: App,
    session: SessionRecord,
  ): Promise<Target> {
    const { targets } = this.deps;
    let change: string | undefined;
    try {
      const target = await targets.resolve(person, app, session);
      change = changeBetween(session, target);
      if (!change) return target;
    } catch (error) {
      const { code, message } = failureOf(error);
      if (code !== 'not-found' && code !== 'not-a-target') throw error;
      change = message;
    }
    return this.withdraw(
      session,
      new BreakglassError(
        'target-changed',
        `${change} Ask again for a current pod.`,
      ),
    );
  }

  /** Makes a move that a person asked for, or says why it is too early or too late. */
  async move(
    session: SessionRecord,
    transition: Transition,
    move: Move,
  ): Promise<SessionRecord> {
    const { store, runs } = this.deps;
    const moved = await store.move(session.id, transition, move);
    if (moved) {
      runs.observe(moved);
      return moved;
    }
    await this.lapseDue();
    throw wrongState(
      await store.get(session.id),
      transition.startsWith('attest') ? 'sign in for' : transition,
    );
  }
}

function changeBetween(
  session: SessionRecord,
  target: Target,
): string | undefined {
  const { pod, namespace } = session;
  if (target.pod.metadata?.uid !== session.podUid)
    return `Pod ${pod} has been replaced.`;
  if (target.image !== session.image)
    return `The image of ${pod} has changed from ${session.image} to ${target.image}.`;
  if (target.tier !== session.tier)
    return `The tier of ${namespace} has changed. ${target.tierReason}`;
  if (target.pinnedOwner !== session.pinnedOwner)
    return `The pinned owner of ${namespace} has changed.`;
  if (target.needsApproval && !session.approval)
    return `A session in ${namespace} now needs approval.`;
  const level = target.approval ?? 'portal';
  if (level !== (session.approval ?? 'portal'))
    return `Approvals in ${namespace} are now at the ${level} level.`;
  if (
    JSON.stringify(termsOf(target.terms)) !== JSON.stringify(termsOf(session))
  )
    return `Pod ${pod} would now open more than was asked for.`;
  return target.refusal?.message;
}

export function wrongState(
  { state }: SessionRecord,
  verb: string,
): BreakglassError {
  const hints: Partial<Record<typeof state, string>> = {
    unproved: ": it waits for its requester's sign-in, with a second factor",
    requested: ': it waits for approval',
  };
  const hint = hints[state] ?? '';
  return new BreakglassError(
    'wrong-state',
    `You cannot ${verb} this session now. It is ${state}${hint}.`,
  );
}
