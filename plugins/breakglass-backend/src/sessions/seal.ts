import { manifestOf } from './manifest';
import type { RunContext } from './Run';

/** Stores the recording and its manifest, then empties the journal. The shell must have stopped. */
export async function sealSession({
  session,
  lease,
  keys,
  ports: { recorder },
}: RunContext): Promise<void> {
  const { id, bucket } = session;
  if (!bucket) return;
  if (!session.sealed) {
    const stillOwned = async () => void (await lease.read());
    const recording = await recorder.seal(
      session,
      bucket,
      await keys.session(),
      stillOwned,
    );
    const { versionId, sha256, bytes } = recording;
    const sealed = { versionId, sha256, bytes };
    const bucketLock = await recorder.lockOf({ id, bucket, sealed });
    const manifest = await recorder.writeManifest(
      manifestOf(await lease.read(), recording),
    );
    await lease.update(
      { sealed, manifest, bucketLock },
      {
        type: 'seal',
        details: {
          bucket,
          ...sealed,
          manifestSha256: manifest.sha256,
          manifestVersionId: manifest.versionId,
        },
      },
    );
  }
  await recorder.emptyJournal(id);
}
