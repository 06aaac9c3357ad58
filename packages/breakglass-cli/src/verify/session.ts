import {
  bundleFile,
  checkBundle,
  checkHash,
  checkManifest,
  manifestFile,
  recordingFile,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import type { Finding } from './finding';
import type { Digest, Inventory } from './Inventory';
import type { Pinned } from './pinned';
import { verifySignIns } from './signIns';

/** The files of one session, whose names begin with `folder`. `sessionId` is the session that they should be of. */
export async function verifySession(
  inventory: Inventory,
  folder: string,
  trust: Pinned,
  sessionId?: string,
): Promise<Finding[]> {
  const bundleOf = (file: string) =>
    inventory.content(folder + bundleFile(file))?.toString();
  const missing = (file: string): Finding => ({
    file,
    name: 'contents',
    status: 'failed',
    message: 'It is missing, though other files of its session are here.',
  });
  const inFolder = (checks: Finding[]) =>
    checks.map(check => ({ ...check, file: folder + check.file }));

  const content = inventory.content(folder + manifestFile);
  if (!content) return inFolder([missing(manifestFile)]);
  const { manifest, checks: ofManifest } = checkManifest(
    content,
    bundleOf(manifestFile),
    trust,
    sessionId,
  );
  const checks = [
    ...ofManifest,
    ...(manifest ? await verifySignIns(manifest, trust.provider) : []),
  ];

  const recording = inventory.members.get(folder + recordingFile);
  const bundle = bundleOf(recordingFile);
  if (!recording)
    return inFolder(
      bundle === undefined ? checks : [...checks, missing(recordingFile)],
    );
  return inFolder([
    ...checks,
    manifest
      ? checkHash(recording, manifest.recording)
      : {
          file: recordingFile,
          name: 'hash',
          status: 'absent',
          message: 'There is no sound manifest to compare it with.',
        },
    ...checkActivity(recording, manifest),
    ...checkBundle(recordingFile, recording.sha256, bundle, trust),
  ]);
}

/** The hash covers each event. This shows the reader that they are there, and as many as was signed. */
function checkActivity({ events }: Digest, manifest?: Manifest): Finding[] {
  if (!manifest?.activity) return [];
  const { recorded, whyNot, events: stated } = manifest.activity;
  const finding = (status: Finding['status'], message: string): Finding[] => [
    { file: recordingFile, name: 'activity', status, message },
  ];
  if (events !== stated)
    return finding(
      'failed',
      `It has ${events} activity events, and the manifest says ${stated}.`,
    );
  return finding(
    'passed',
    recorded
      ? `It has the manifest's ${events} activity events.`
      : `The manifest says that only the terminal was recorded. ${whyNot}`,
  );
}
