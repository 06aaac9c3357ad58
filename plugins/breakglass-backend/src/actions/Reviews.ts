import {
  BreakglassError,
  isFinal,
  type Review,
} from '@tower/plugin-breakglass-common/internal';
import type { AuditLog } from '../audit/AuditLog';
import { iso, type Clock } from '../clock';
import type { Recorder } from '../recording/Recorder';
import { atMost, reviewIsDue } from '../sessions/conditions';
import type { SessionRecord } from '../sessions/record';
import { isExpired } from '../sessions/retention';
import { sealedOf } from '../sessions/sealed';
import type { SessionStore } from '../sessions/SessionStore';
import type { Settings } from '../settings';
import type { Person } from '../targets/Directory';

interface ReviewsDeps {
  store: SessionStore;
  audit: AuditLog;
  recorder: Recorder;
  settings: Settings;
  clock: Clock;
}

/** The second person's look, afterwards, at a session for which the glass was broken. */
export class Reviews {
  constructor(private readonly deps: ReviewsDeps) {}

  async record(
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
      onlyIf: reviewIsDue,
      changes: { review: { ...review, by: person.ref, at: iso(clock()) } },
      details: { ...review, ...(unplayed && { unplayed }) },
    });
    if (!reviewed) throw refuse('This session has already been reviewed.');
    return reviewed;
  }

  async chase(): Promise<void> {
    const { store, settings, clock } = this.deps;
    const steps = [
      ['review-reminder', settings.clocks.reviewReminder],
      ['review-escalation', settings.clocks.reviewEscalation],
    ] as const;
    for (const [chased, [type, after]] of steps.entries()) {
      const due = {
        ...reviewIsDue,
        chased,
        createdAt: atMost(clock() - after),
      };
      for (const { id } of await store.statuses(due)) {
        await store.amend(id, type, {
          onlyIf: due,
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
}
