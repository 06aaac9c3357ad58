import { messageOf, pointOf } from '@tower/plugin-breakglass-common/internal';
import {
  readAnchorKey,
  readLogKey,
} from '@tower/plugin-breakglass-node/internal';
import { createHash, createPublicKey, type KeyObject } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fail, ok, tolerated, unknown, warn, type Finding } from '../finding';
import type { AnchorSettings } from '../../config/portalConfig';

const setting = 'glidepath.breakglass.anchor';
const newKey =
  'Make one with: openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256';

/** Only reads: an entry in a log could never be taken back. */
export async function checkAnchor(
  anchor: AnchorSettings,
  env: NodeJS.ProcessEnv,
  timeoutSeconds: number,
): Promise<Finding[]> {
  if (!anchor.rekorUrl)
    return [
      warn(
        'No Rekor is configured, so recordings are not anchored, and nobody outside can verify them.',
        `Set ${setting}.rekorUrl, and TOWER_BREAKGLASS_ANCHOR_KEY.`,
      ),
    ];
  return [
    judgeKey(
      anchor.keyFile
        ? await readFile(anchor.keyFile, 'utf8').catch(() => undefined)
        : (anchor.key ?? env.TOWER_BREAKGLASS_ANCHOR_KEY),
    ),
    ...(await checkLog(anchor.rekorUrl, anchor.rekorPublicKey, timeoutSeconds)),
  ];
}

const fingerprintOf = (key: KeyObject | string) =>
  createHash('sha256')
    .update(createPublicKey(key).export({ type: 'spki', format: 'der' }))
    .digest('hex');

function judgeKey(pem?: string): Finding {
  if (!pem)
    return unknown(
      'There is no anchor key here, so whether the portal has one is unknown.',
      'Set TOWER_BREAKGLASS_ANCHOR_KEY, or provide anchor.keyFile, as the portal has it, or use --skip anchor.',
    );
  try {
    return ok(
      `The anchor key is P-256. Its public key has the SHA-256 ${fingerprintOf(readAnchorKey(pem))}.`,
    );
  } catch (error) {
    return fail(`The anchor key ${messageOf(error)}.`, newKey);
  }
}

function isKey(pinned: string, pem: string): boolean {
  try {
    return readLogKey(pinned) === readLogKey(pem);
  } catch {
    return false;
  }
}

async function checkLog(
  rekorUrl: string,
  pinned: string | undefined,
  timeoutSeconds: number,
): Promise<Finding[]> {
  const log = `Rekor at ${new URL(rekorUrl).host}`;
  let status: number;
  let pem: string;
  try {
    const response = await fetch(
      `${rekorUrl.replace(/\/+$/, '')}/api/v1/log/publicKey`,
      {
        redirect: 'manual',
        signal: AbortSignal.timeout(timeoutSeconds * 1000),
      },
    );
    ({ status } = response);
    pem = await response.text();
    if (status >= 500 || status === 429) throw new Error(`status ${status}`);
  } catch (error) {
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    return [
      unknown(
        `${log} did not answer from here (${messageOf(cause)}).`,
        'Run this where the portal runs, or use --skip anchor.',
      ),
    ];
  }

  if (
    status !== 200 ||
    !pem.startsWith('-----BEGIN PUBLIC KEY') ||
    !pointOf(pem)
  )
    return [
      fail(
        `${log} answered ${status}, with no P-256 public key.`,
        `Set ${setting}.rekorUrl to the base URL of a Rekor v1 log.`,
      ),
    ];
  const answers = ok(
    `${log} answers. Its key has the SHA-256 ${fingerprintOf(pem)}.`,
  );
  if (!pinned)
    return [
      answers,
      tolerated(
        unknown(
          "Whether that is the key that the portal took on first use is only in the portal's database.",
          `Name it in ${setting}.rekorPublicKey.`,
        ),
      ),
    ];
  return [
    answers,
    isKey(pinned, pem)
      ? ok('That is the configured key.')
      : fail(
          'That is not the configured key, so nothing is anchored.',
          `Ask the log's operator whether it changed, and only then set ${setting}.rekorPublicKey.`,
        ),
  ];
}
