import {
  BreakglassError,
  displayName,
  failureOf,
  isPassing,
  openStates,
  type Lock,
  type LockRequest,
} from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import { iso, type Clock } from '../clock';
import type { Clusters } from '../cluster/Clusters';
import type { RunnerPool } from '../runner/RunnerPool';
import type { LockStore } from '../sessions/LockStore';
import {
  approverOf,
  cancellation,
  type SessionRecord,
} from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import { normalRef, type Directory, type Person } from '../targets/Directory';
import { forceStop } from './forceStop';

/** The field of a session that each kind of lock names. */
const lockedField = {
  user: 'requester',
  app: 'entityRef',
  cluster: 'cluster',
} as const;

type Lockable = Partial<
  Pick<SessionRecord, 'requester' | 'entityRef' | 'cluster'>
>;

export interface LocksDeps {
  lockStore: LockStore;
  store: SessionStore;
  runners: Pick<RunnerPool, 'observe'>;
  directory: Pick<Directory, 'has'>;
  clusters: Clusters;
  clock: Clock;
}

export class Locks {
  constructor(private readonly deps: LocksDeps) {}

  list(): Promise<Lock[]> {
    return this.deps.lockStore.list();
  }

  async add(
    admin: Person,
    { kind, target: written, reason }: LockRequest,
  ): Promise<Lock> {
    const { lockStore, clock } = this.deps;
    const target = await this.knownTarget(kind, written);
    if (target === admin.ref)
      throw new BreakglassError(
        'malformed',
        'target: you cannot lock yourself, since you could not lift it.',
      );

    const lock = {
      id: randomUUID(),
      kind,
      target,
      reason,
      lockedBy: admin.ref,
      lockedAt: iso(clock()),
    };
    if (!(await lockStore.add(lock)))
      throw new BreakglassError(
        'busy',
        `${displayName(target)} is already locked.`,
      );
    await this.enforce();
    return lock;
  }

  async lift(admin: Person, id: string): Promise<void> {
    if (!(await this.deps.lockStore.remove(id, admin.ref)))
      throw new BreakglassError('not-found', 'There is no such lock.');
  }

  async whyLocked(subject: Lockable): Promise<BreakglassError | undefined> {
    const lock = (await this.list()).find(
      ({ kind, target }) => subject[lockedField[kind]] === target,
    );
    return lock && refusalOf(lock);
  }

  async assertFree(subject: Lockable): Promise<void> {
    const refusal = await this.whyLocked(subject);
    if (refusal) throw refusal;
  }

  /** Stops every open session under a lock. The sweep repeats it, for one that slipped in or a crash halfway. */
  async enforce(): Promise<void> {
    for (const lock of await this.list()) {
      const sessions = await this.deps.store.list({
        [lockedField[lock.kind]]: lock.target,
        states: openStates,
      });
      for (const { id } of sessions)
        await forceStop(this.deps, id, {
          actor: lock.lockedBy,
          reason: 'locked',
          error: failureOf(refusalOf(lock)),
        });
      if (lock.kind === 'user') await this.voidApprovals(lock);
    }
  }

  private async voidApprovals({ target, lockedBy }: Lock): Promise<void> {
    const { store, clock } = this.deps;
    const error = {
      code: 'locked',
      message: `The approval no longer counts, because ${displayName(lockedBy)} locked ${displayName(target)}, who gave it. Ask again.`,
    } as const;
    for (const session of await store.list({ states: ['approved'] })) {
      if (approverOf(session) !== target) continue;
      await store.move(session.id, 'cancel', {
        actor: lockedBy,
        changes: cancellation(clock(), error),
        details: { reason: 'locked', detail: error.message },
      });
    }
  }

  /** A lock on a mistyped name would look like protection and be none. */
  private async knownTarget(
    kind: Lock['kind'],
    written: string,
  ): Promise<string> {
    const { clusters, directory, store } = this.deps;
    if (kind === 'cluster') return clusters.named(written).name;
    const ref = normalRef(written, kind === 'user' ? 'user' : 'component');
    if (!ref || ref.startsWith('user:') !== (kind === 'user')) {
      throw new BreakglassError(
        'malformed',
        `target: must be the entity reference of ${kind === 'user' ? 'a user' : 'an app'}.`,
      );
    }
    // Someone who has just been taken out of the catalog may still have a session open.
    const hasSessions =
      (await store.list({ [lockedField[kind]]: ref, limit: 1 })).length > 0;
    // While the catalog is down the name is taken on trust, since stopping must always work.
    const isKnown = () =>
      directory.has(ref).catch(error => {
        if (isPassing(failureOf(error))) return true;
        throw error;
      });
    if (hasSessions || (!ref.startsWith('group:') && (await isKnown())))
      return ref;
    throw new BreakglassError(
      'not-found',
      `The catalog has no ${kind} ${displayName(ref)}.`,
    );
  }
}

function refusalOf({ kind, target, lockedBy, reason }: Lock): BreakglassError {
  return new BreakglassError(
    'locked',
    `${kind === 'cluster' ? 'Cluster ' : ''}${displayName(target)} was locked by ${displayName(lockedBy)}: ${reason}`,
  );
}
