import {
  BreakglassError,
  type Quarantine,
} from '@tower/plugin-breakglass-common/internal';
import { iso, type Clock } from '../clock';
import type { Indexer } from '../search/Indexer';
import type { SearchIndex } from '../search/SearchIndex';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { Person } from '../targets/Directory';

interface QuarantinesDeps {
  store: SessionStore;
  index: SearchIndex;
  indexer: Indexer;
  clock: Clock;
}

/** Closes a recording to all but admins, and takes its text out of the search index. */
export class Quarantines {
  constructor(private readonly deps: QuarantinesDeps) {}

  async add(
    admin: Person,
    { id, bucket, sealed }: SessionRecord,
    { reason }: Quarantine,
  ): Promise<SessionRecord> {
    const { store, index, indexer, clock } = this.deps;
    const refuse = (why: string) => new BreakglassError('wrong-state', why);
    if (!bucket && !sealed)
      throw refuse('This session has no recording to quarantine.');
    const quarantined = await store.amend(id, 'quarantine', {
      actor: admin.ref,
      onlyIf: { quarantine: null },
      changes: {
        quarantine: { by: admin.ref, at: iso(clock()), reason },
        indexed: null,
      },
      details: { reason },
      // It stops any indexing that is under way, and finishes the drop after a crash.
      alongside: trx => indexer.jobs.add(trx, id),
    });
    if (!quarantined) throw refuse('This recording is already quarantined.');
    await index.drop(id);
    return quarantined;
  }
}
