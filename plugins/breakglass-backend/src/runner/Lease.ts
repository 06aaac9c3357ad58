import type {
  AuditEventType,
  Transition,
} from '@tower/plugin-breakglass-common/internal';
import type { AuditLog } from '../audit/AuditLog';
import { FencedError, type Fence } from '../recording/Journal';
import { otherThan } from '../sessions/conditions';
import {
  started,
  type Changes,
  type SessionRecord,
  type StartedSession,
} from '../sessions/record';
import type { Amendment, SessionStore } from '../sessions/SessionStore';

type OwnAmendment = Omit<Amendment, 'onlyIf'>;

/** One session's row, for its holder. Each call throws a FencedError once another backend has taken over. */
export class Lease {
  private readonly store: SessionStore;
  private readonly audit: AuditLog;

  constructor(
    { store, audit }: { store: SessionStore; audit: AuditLog },
    readonly id: string,
    readonly epoch: number,
  ) {
    this.store = store;
    this.audit = audit;
  }

  async read(): Promise<StartedSession> {
    const { id, epoch } = this;
    const [session] = await this.store.find({ id, epoch });
    if (!session) throw new FencedError();
    return started(session);
  }

  async storedChannelKey(): Promise<string | undefined> {
    const key = await this.store.channelKey(this);
    if (key === undefined) throw new FencedError();
    return key ?? undefined;
  }

  async note(changes: Changes): Promise<void> {
    const { id, epoch } = this;
    if (!(await this.store.note(id, changes, { epoch })))
      throw new FencedError();
  }

  async amend(type: AuditEventType, amendment: OwnAmendment): Promise<void> {
    const { id, epoch } = this;
    const onlyIf = { epoch };
    if (!(await this.store.amend(id, type, { ...amendment, onlyIf })))
      throw new FencedError();
  }

  /** Does nothing if a user moved the session first. */
  async move(transition: Transition, amendment: OwnAmendment): Promise<void> {
    const { id, epoch } = this;
    await this.store.move(id, transition, { ...amendment, onlyIf: { epoch } });
  }

  /**
   * For a shell that was stopped because the journal failed. That stays the reason, also if
   * someone pressed End or another backend took over before the database could be told.
   */
  async endUnrecorded(detail: string, endedAt: number): Promise<void> {
    const reason = 'recording-failed';
    const end = {
      changes: { endReason: reason, endDetail: detail, endedAt },
      details: { reason, detail },
    } as const;
    if (await this.store.move(this.id, 'end', end)) return;
    await this.store.amend(this.id, 'end', {
      ...end,
      onlyIf: { endReason: otherThan(reason), sealed: null },
    });
  }

  /** Gives the approval back. False if that cannot be done. */
  reopen({ error }: StartedSession): Promise<boolean> {
    return this.store.reopen(this, { error: error && { ...error } });
  }

  /** Ends the session that this one replaces, if that still runs, and links it to this one. It can be repeated. */
  async handOver(
    { replaces, requester }: StartedSession,
    endedAt: number,
  ): Promise<void> {
    if (!replaces) return;
    const [reason, replacedBy] = ['replaced' as const, this.id];
    const ended = await this.store.move(replaces, 'end', {
      actor: requester,
      changes: { endReason: reason, replacedBy, endedAt },
      details: { reason, replacedBy },
    });
    if (!ended)
      await this.store.note(replaces, { replacedBy }, { replacedBy: null });
  }

  /** Every other live session that this one's pod has had. */
  async othersInPod({
    cluster,
    podUid,
  }: StartedSession): Promise<SessionRecord[]> {
    return this.store.find({
      id: otherThan(this.id),
      mode: 'live',
      cluster,
      podUid,
    });
  }

  fence(): Fence {
    return this.store.fence(this);
  }

  /** For a holder that has been fenced. */
  async wasTakenByBrowser(): Promise<boolean> {
    return (await this.audit.lastTakeover(this.id)) === 'browser';
  }

  async release(): Promise<void> {
    await this.note({ leaseUntil: null, delay: null });
  }
}
