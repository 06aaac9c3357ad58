import {
  GetBucketVersioningCommand,
  GetObjectCommand,
  GetObjectLockConfigurationCommand,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { createHash } from 'node:crypto';
import { fail, ok, tolerated, unknown, type Finding } from '../finding';
import type { StoreSettings } from '../../config/portalConfig';

const probeKey = 'doctor/never-stored';
const recreate =
  'Create the bucket with object lock and a default retention, such as governance for 365 days.';

interface Key {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

interface Bucket {
  s3: S3Client;
  name: string;
  limit(): { abortSignal: AbortSignal };
}

const keyOf = (
  accessKeyId?: string,
  secretAccessKey?: string,
  sessionToken?: string,
): Key | undefined =>
  accessKeyId && secretAccessKey
    ? { accessKeyId, secretAccessKey, sessionToken }
    : undefined;

const codeOf = (error: unknown) =>
  error instanceof S3ServiceException ? error.name : undefined;

/** Such as SlowDown, which says nothing of the key. */
const isTrouble = (error: unknown) =>
  error instanceof S3ServiceException &&
  (error.$metadata.httpStatusCode ?? 0) >= 500;

export async function checkStore(
  store: StoreSettings | undefined,
  env: NodeJS.ProcessEnv,
  timeoutSeconds: number,
): Promise<Finding[]> {
  if (!store)
    return [
      fail(
        'No store is configured, so every request is refused.',
        'Set glidepath.breakglass.recordings.',
      ),
    ];

  // Never the SDK's own chain, which can end at the instance metadata service.
  const portalKey = store.awsCredentialChain
    ? keyOf(
        env.AWS_ACCESS_KEY_ID,
        env.AWS_SECRET_ACCESS_KEY,
        env.AWS_SESSION_TOKEN,
      )
    : keyOf(
        store.accessKey ?? env.TOWER_BREAKGLASS_MINIO_ACCESS_KEY,
        store.secretKey ?? env.TOWER_BREAKGLASS_MINIO_SECRET_KEY,
      );
  if (!portalKey) {
    const variables = store.awsCredentialChain
      ? "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN for the portal's role"
      : 'TOWER_BREAKGLASS_MINIO_ACCESS_KEY and TOWER_BREAKGLASS_MINIO_SECRET_KEY';
    return [
      unknown(
        'There is no key for the store here.',
        `Set ${variables}, or use --skip store.`,
      ),
    ];
  }
  const operatorKey = keyOf(
    env.TOWER_BREAKGLASS_DOCTOR_ACCESS_KEY,
    env.TOWER_BREAKGLASS_DOCTOR_SECRET_KEY,
    env.TOWER_BREAKGLASS_DOCTOR_SESSION_TOKEN,
  );

  const [writer, reader] = [portalKey, operatorKey ?? portalKey].map(
    credentials => ({
      name: store.bucket,
      limit: () => ({
        abortSignal: AbortSignal.timeout(timeoutSeconds * 1000),
      }),
      s3: new S3Client({
        endpoint: store.endpoint,
        region: store.region,
        credentials,
        forcePathStyle: store.endpoint !== undefined,
        requestChecksumCalculation: 'WHEN_REQUIRED',
        // The mode `auto`, which a profile can set, asks the instance metadata service too.
        defaultsMode: 'standard',
      }),
    }),
  );
  try {
    return await Promise.all([
      judgeWriting(writer),
      judgeVersioning(reader),
      judgeLock(reader),
    ]);
  } finally {
    writer.s3.destroy();
    reader.s3.destroy();
  }
}

/** A store checks the key's rights before the checksum, so a wrong checksum asks "may I write?" and stores nothing. */
async function judgeWriting({ s3, name, limit }: Bucket): Promise<Finding> {
  const ContentMD5 = createHash('md5')
    .update('something else')
    .digest('base64');
  try {
    await assertExists({ s3, name, limit });
    await s3.send(
      new PutObjectCommand({
        Bucket: name,
        Key: probeKey,
        Body: 'probe',
        ContentMD5,
      }),
      limit(),
    );
    return fail(
      `The store kept ${name}/${probeKey} although its checksum was wrong.`,
      'Use a store that checks Content-MD5.',
    );
  } catch (error) {
    const code = codeOf(error);
    if (code === 'BadDigest')
      return ok(`Bucket ${name} is reachable, and the key may write to it.`);
    if (code === 'NoSuchBucket')
      return fail(`Bucket ${name} does not exist.`, recreate);
    if (!code)
      return unknown(
        `No answer from the store: ${messageOf(error)}.`,
        'Check glidepath.breakglass.recordings.endpoint, and that this machine can reach it.',
      );
    if (isTrouble(error))
      return unknown(
        `The store is busy or in trouble (${code}).`,
        'Run this again later.',
      );
    return fail(
      `The store refuses a write to ${name} (${code}), so no session can start.`,
      'Check the region and the key, which needs s3:PutObject, s3:GetObject, s3:GetObjectVersion and s3:GetObjectRetention on the bucket.',
    );
  }
}

/** MinIO checks the checksum before the bucket. HeadBucket would need a right that the key lacks. */
async function assertExists({ s3, name, limit }: Bucket): Promise<void> {
  try {
    await s3.send(
      new GetObjectCommand({ Bucket: name, Key: probeKey }),
      limit(),
    );
  } catch (error) {
    const code = codeOf(error);
    if (!code || code === 'NoSuchBucket') throw error;
  }
}

function cannotTell(question: string, action: string, error: unknown): Finding {
  return tolerated(
    unknown(
      `Whether the bucket is ${question} cannot be read (${codeOf(error) ?? messageOf(error)}).`,
      `Set TOWER_BREAKGLASS_DOCTOR_ACCESS_KEY and TOWER_BREAKGLASS_DOCTOR_SECRET_KEY to a key with ${action}.`,
    ),
  );
}

async function judgeVersioning({ s3, name, limit }: Bucket): Promise<Finding> {
  try {
    const { Status } = await s3.send(
      new GetBucketVersioningCommand({ Bucket: name }),
      limit(),
    );
    return Status === 'Enabled'
      ? ok('The bucket is versioned.')
      : fail(
          'The bucket is not versioned, so the backend refuses it.',
          recreate,
        );
  } catch (error) {
    return cannotTell('versioned', 's3:GetBucketVersioning', error);
  }
}

async function judgeLock({ s3, name, limit }: Bucket): Promise<Finding> {
  const unlocked = fail(
    'The bucket has no object lock, so a recording can be deleted.',
    recreate,
  );
  try {
    const { ObjectLockConfiguration: lock } = await s3.send(
      new GetObjectLockConfigurationCommand({ Bucket: name }),
      limit(),
    );
    if (lock?.ObjectLockEnabled !== 'Enabled') return unlocked;
    const { Mode, Days, Years } = lock.Rule?.DefaultRetention ?? {};
    if (!Mode)
      return fail(
        'The bucket has no default retention, so no recording is locked.',
        'Set one, such as governance for 365 days.',
      );
    return ok(
      `The bucket locks each object for ${Days ? `${Days} days` : `${Years} years`}, in ${Mode.toLowerCase()} mode.`,
    );
  } catch (error) {
    if (codeOf(error) === 'ObjectLockConfigurationNotFoundError')
      return unlocked;
    return cannotTell('locked', 's3:GetBucketObjectLockConfiguration', error);
  }
}
