import type { Approval } from '@tower/plugin-breakglass-common/internal';
import { iso, type Clock } from '../clock';
import { cancellation, type SessionRecord } from '../sessions/record';
import type { Sessions } from '../sessions/Sessions';
import type { Move } from '../sessions/SessionStore';
import type { Clocks } from '../settings';
import type { Person } from '../targets/Directory';
import type { Proofs } from './Proofs';

/** The second person's answer to a request. */
export class Decisions {
  constructor(
    private readonly sessions: Sessions,
    private readonly proofs: Proofs,
    private readonly clocks: Clocks,
    private readonly clock: Clock,
  ) {}

  async decide(
    person: Person,
    session: SessionRecord,
    answer: 'approve' | 'deny',
    { note, token }: Approval,
  ): Promise<SessionRecord> {
    const now = this.clock();
    const approved = answer === 'approve';
    const move: Move = {
      actor: person.ref,
      onlyIf: row => row.where('lapses_at', '>', now),
      changes: {
        decision: {
          approved,
          by: person.ref,
          at: iso(now),
          note: note || undefined,
        },
        ...(approved
          ? { lapsesAt: now + this.clocks.approval }
          : cancellation(now)),
      },
      details: { note },
    };
    return approved
      ? this.proofs.move(person, session, answer, token, move)
      : this.sessions.move(session, answer, move);
  }
}
