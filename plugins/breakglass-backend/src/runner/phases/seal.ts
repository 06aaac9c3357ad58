import { manifestOf } from '../../evidence/manifest';
import type { PhaseContext } from '../context';

/** Turns the journal into evidence. The shell must have stopped. After a crash it runs again from the top. */
export async function sealSession({
  session,
  lease,
  keys,
  ports: { recorder, anchoring, indexer },
}: PhaseContext): Promise<void> {
  const { id, bucket } = session;
  if (!bucket) return;
  if (!session.sealed) {
    const stillOwned = async () => void (await lease.read());
    const { recording, downloads } = await recorder.seal(
      session,
      bucket,
      await keys.session(),
      stillOwned,
    );
    const { versionId, sha256, bytes } = recording;
    const sealed = { versionId, sha256, bytes };
    const bucketLock = await recorder.lockOf({ id, bucket, sealed });
    const manifest = await recorder.writeManifest(
      manifestOf(await lease.read(), recording, downloads),
    );

    await lease.amend('seal', {
      changes: { sealed, manifest, bucketLock },
      details: {
        bucket,
        ...sealed,
        manifestSha256: manifest.sha256,
        manifestVersionId: manifest.versionId,
      },
      // In one commit, so that no crash leaves a sealed session that nobody will anchor or index.
      async alongside(trx) {
        await anchoring.jobs.add(trx, id);
        await indexer.jobs.add(trx, id);
      },
    });
    void anchoring.anchorDue();
    void indexer.jobs.runDue();
  }
  // Last, because until the commit above it is the only copy that counts.
  await recorder.emptyJournal(id);
}
