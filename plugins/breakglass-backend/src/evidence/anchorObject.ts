import { bundleFile } from '@tower/plugin-breakglass-common/internal';
import type { Anchor } from '../anchor/Anchor';
import type { ObjectName, StoredObject } from '../bucket/Bucket';
import type { Recorder } from '../recording/Recorder';

/** Anchors an object, and puts its bundle beside it, so that the bucket alone is enough for an auditor. */
export async function anchorObject(
  { anchor, recorder }: { anchor: Anchor; recorder: Recorder },
  name: ObjectName,
  stored: StoredObject,
): Promise<void> {
  const store = recorder.assertConfigured();
  const bundle = await anchor.anchor(stored.sha256, () =>
    store.read(name, stored),
  );
  await store.putNow(
    { ...name, key: bundleFile(name.key) },
    'application/json',
    Buffer.from(bundle),
  );
}
