import type { Clock } from '../clock';
import type { RunnerPool } from '../runner/RunnerPool';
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
  runners: Pick<RunnerPool, 'observe'>;
  directory: Pick<Directory, 'people' | 'owners'>;
  settings: { clocks: Clocks };
  clock: Clock;
}

/** An open terminal makes no calls, so nothing else would notice that its user has left their group. */
export class EntitlementWatch {
  private dueAt = 0;

  constructor(private readonly deps: EntitlementWatchDeps) {}

  /** A catalog that does not answer ends nothing. */
  async lookIfDue(): Promise<void> {
    const { store, runners, directory, settings, clock } = this.deps;
    if (clock() < this.dueAt) return;
    const sessions = await store.list({ states: ['starting', 'active'] });
    if (sessions.length === 0) return;
    this.dueAt = clock() + settings.clocks.drift / 4;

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
