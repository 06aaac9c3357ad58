// The three checks that the player shows, each as a status and a sentence or two.
import {
  checkBundle,
  checkManifest,
  formatBytes,
  recordingFile,
  type Check,
  type Failure,
  type Manifest,
  type SignedManifest,
  type Trust,
} from '@tower/plugin-breakglass-common/internal';
import { formatInstant, formatWait, secondsBetween } from '../display/time';
import type { Hashing } from './Recording';

export interface Verdict {
  status: 'passed' | 'partial' | 'unchecked' | 'failed';
  text: string;
}

export type Evidence =
  | { manifest: Manifest; signature: Verdict; log: Verdict }
  /** The manifest is malformed, or is another session's. */
  | { problem: string };

const noTrust: Trust = { keys: [], trustedRoot: { tlogs: [] } };

/** Checks both bundles. `trust` is the portal's keys, or why they could not be had. */
export function judgeEvidence(
  sessionId: string,
  signed: SignedManifest,
  trust: { value: Trust } | { failure: Failure },
): Evidence {
  const keys = 'value' in trust ? trust.value : noTrust;
  const { manifest, checks } = checkManifest(
    new TextEncoder().encode(signed.manifest),
    signed.manifestBundle,
    keys,
    sessionId,
  );
  if (!manifest) return { problem: checks[0].message };
  if ('failure' in trust) {
    const text = `The portal's keys could not be loaded. ${trust.failure.message}`;
    const unchecked: Verdict = { status: 'unchecked', text };
    return { manifest, signature: unchecked, log: unchecked };
  }

  const { sha256 } = manifest.recording;
  checks.push(
    ...checkBundle(recordingFile, sha256, signed.recordingBundle, keys),
  );
  const signatures = checks.filter(({ name }) => name === 'signature');
  const logs = checks.filter(({ name }) => name === 'log');
  return {
    manifest,
    signature: shortfall(signatures, 'signature') ?? {
      status: 'passed',
      text: "One of the portal's keys signed the manifest, and the recording's hash that it states.",
    },
    log: shortfall(logs, 'log entry') ?? {
      status: 'passed',
      text: describeInclusion(logs, manifest),
    },
  };
}

function shortfall(checks: Check[], needed: string): Verdict | undefined {
  const failed = checks.find(({ status }) => status === 'failed');
  if (failed)
    return { status: 'failed', text: `${failed.file}: ${failed.message}` };
  const absent = checks.filter(({ status }) => status === 'absent');
  if (absent.length === 0) return undefined;
  const files = absent.map(({ file }) => file).join(' or ');
  return {
    status: 'unchecked',
    text: `Not anchored: the portal has no ${needed} for ${files}.`,
  };
}

function describeInclusion(logs: Check[], { times }: Manifest): string {
  const entries = logs.flatMap(({ inclusion }) => inclusion ?? []);
  const last = entries.map(({ loggedAt }) => loggedAt).sort()[1];
  const indexes = entries
    .map(({ logIndex }) => logIndex)
    .sort((a, b) => a - b)
    .join(' and ');
  const urls = [...new Set(entries.map(({ logUrl }) => logUrl))].join(' and ');
  const delay = formatWait(secondsBetween(times.ended, last));
  return `Entries ${indexes} of ${urls}, logged ${formatInstant(last)}, ${delay} after the session ended.`;
}

export function judgeHash(
  { matched, whole, fault }: Hashing,
  { segments, bytes }: Manifest['recording'],
): Verdict {
  if (fault) return { status: 'failed', text: fault };
  if (whole)
    return {
      status: 'passed',
      text: `The whole file, ${formatBytes(bytes)}, matches the manifest.`,
    };
  if (matched.length === 0)
    return { status: 'unchecked', text: 'Nothing has been hashed yet.' };
  if (matched.length === segments.length)
    return {
      status: 'partial',
      text: `All ${segments.length} segments match the manifest. The hash of the file as a whole is still to check.`,
    };
  const hashed = matched.reduce((sum, index) => sum + segments[index].bytes, 0);
  return {
    status: 'partial',
    text: `All that was shown matches the manifest. Hashed so far: ${formatBytes(hashed)} of ${formatBytes(bytes)}, segment${matched.length > 1 ? 's' : ''} ${runsOf(matched)} of ${segments.length}.`,
  };
}

/** [0, 1, 2, 7] is "1–3, 8". */
function runsOf(indexes: number[]): string {
  const runs: [first: number, last: number][] = [];
  for (const index of indexes) {
    const run = runs.at(-1);
    if (run?.[1] === index) run[1] += 1;
    else runs.push([index + 1, index + 1]);
  }
  return runs
    .map(([first, last]) => (first === last ? first : `${first}–${last}`))
    .join(', ');
}
