import { mockServices } from '@backstage/backend-test-utils';
import { sha256Hex } from '@tower/plugin-breakglass-common/internal';
import { Quarantines } from '../actions/Quarantines';
import { Anchor } from '../anchor/Anchor';
import { AuditChain } from '../audit/AuditChain';
import { Documents } from '../bucket/Documents';
import { Indexer } from '../search/Indexer';
import { SearchIndex } from '../search/SearchIndex';
import { newSession, openStore } from './databases';
import { settingsWith } from './settings';

/** The evidence classes on a real database. A recording is given as its transcript. */
export async function openEvidence(database, overrides = {}) {
  const lab = await openStore(database);
  const settings = settingsWith({
    recordings: { accessKey: 'a', secretKey: 'b' },
    ...overrides,
  });
  const transcripts = new Map();
  const ports = {
    ...lab,
    settings,
    logger: mockServices.logger.mock(),
    recorder: { transcribe: ({ id }) => transcripts.get(id) },
    activity: { events: () => [] },
    approverSurvey: {
      recent: async () => ({ fewApprovers: [], notSurveyed: [] }),
    },
    chain: new AuditChain(lab.db),
    anchor: new Anchor(lab.db, settings),
    documents: new Documents(lab.db),
    index: new SearchIndex(lab.db),
  };
  const indexer = new Indexer(ports);
  const quarantines = new Quarantines({ ...ports, indexer });

  async function seal(transcript, fields = {}) {
    const { now } = lab.time;
    const { id } = await lab.store.create(
      newSession({
        state: 'ended',
        startedAt: now,
        endedAt: now,
        bucket: 'bucket',
        ...fields,
      }),
      {},
    );
    transcripts.set(id, transcript);
    const sealed = { versionId: '1', sha256: sha256Hex(id), bytes: 1 };
    await lab.store.amend(id, 'seal', {
      changes: { sealed, manifest: sealed },
      alongside: trx => indexer.jobs.add(trx, id),
    });
    await indexer.indexDue();
    return id;
  }
  return { ...ports, ports, indexer, quarantines, seal };
}
