import type { Clock } from '../clock';
import type { RunnerPool } from '../runner/RunnerPool';
import { oneOf } from '../sessions/conditions';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Clocks } from '../settings';
import type { Directory, Person } from '../targets/Directory';
import {
  asOnCall,
  whyNotGlassBreaker,
  whyNotRequester,
} from '../targets/ownership';

/** Why a session's requester may no longer use it. `owners` are the app's, as the catalog has them now. */
export function whyNotEntitled(
  requester: Person,
  session: SessionRecord,
  owners: string[],
): string | undefined {
  const app = {
    ref: session.entityRef,
    owners,
    pinnedOwner: session.pinnedOwner,
  };
  // A shift that ends does not end the incident.
  const person = asOnCall(requester, session.verdicts);
  if (session.glassBroken) return whyNotGlassBreaker(person, app)?.message;
  // Someone who skipped approval as an owner cannot go on as a mere responder.
  const isResponder = person.isResponder && session.approval !== undefined;
  return whyNotRequester({ ...person, isResponder }, app)?.message;
}

interface EntitlementWatchDeps {
  store: SessionStore;
  runners: Pick<RunnerPool, 'held' | 'observe'>;
  directory: Pick<Directory, 'people' | 'owners'>;
  settings: { clocks: Clocks };
  clock: Clock;
}

/** Reading them holds up the terminals. */
const sessionsAtOnce = 50;

/** An open terminal makes no calls, so nothing else would notice that its user has left their group. */
export class EntitlementWatch {
  private dueAt = 0;

  constructor(private readonly deps: EntitlementWatchDeps) {}

  /** Each backend looks at the sessions that it holds. A catalog that does not answer ends nothing. */
  async lookIfDue(): Promise<void> {
    const { runners, settings, clock } = this.deps;
    if (clock() < this.dueAt) return;
    const ids = runners.held.map(({ id }) => id);
    if (ids.length > 0) this.dueAt = clock() + settings.clocks.drift / 4;
    while (ids.length > 0) await this.lookAt(ids.splice(0, sessionsAtOnce));
  }

  private async lookAt(ids: string[]): Promise<void> {
    const { store, runners, directory, clock } = this.deps;
    const sessions = await store.find({
      id: oneOf(ids),
      state: oneOf(['starting', 'active']),
    });
    const [people, owners] = await Promise.all([
      directory.people(sessions.map(({ requester }) => requester)),
      directory.owners(sessions.map(({ entityRef }) => entityRef)),
    ]);
    for (const [index, session] of sessions.entries()) {
      const detail = whyNotEntitled(
        people[index],
        session,
        owners.get(session.entityRef) ?? [],
      );
      if (!detail) continue;
      const reason = 'access-lost';
      const ended = await store.move(session.id, 'end', {
        changes: { endReason: reason, endDetail: detail, endedAt: clock() },
        details: { reason, detail },
      });
      if (ended) runners.observe(ended);
    }
  }
}
