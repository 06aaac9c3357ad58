import { writeFileSync } from 'node:fs';
import { minioUrl, ports } from './addresses.ts';
import { inRun } from './paths.ts';
import { answers } from './process/probes.ts';
import type { ServiceSpec } from './process/Service.ts';
import { runInside, STORE_ROOT_USER, STORE_USER } from './sandbox/inside.ts';
import { readState } from './sandbox/state.ts';

export const BUCKET = 'tower-breakglass-v2';
/** Where sessions that name no bucket are read from. */
export const LEGACY_BUCKET = 'tower-breakglass';
/** For tests' own portals, whose audit chains would overwrite the demo portal's. */
export const TEST_BUCKET = 'tower-breakglass-tests';
const RETENTION_DAYS = '365';

const KEY_POLICY = {
  Version: '2012-10-17',
  Statement: [
    {
      Effect: 'Allow',
      Action: [
        's3:PutObject',
        's3:GetObject',
        's3:GetObjectVersion',
        's3:GetObjectRetention',
      ],
      Resource: [BUCKET, TEST_BUCKET].map(name => `arn:aws:s3:::${name}/*`),
    },
    {
      Effect: 'Allow',
      Action: ['s3:GetObject', 's3:GetObjectVersion'],
      Resource: [`arn:aws:s3:::${LEGACY_BUCKET}/*`],
    },
  ],
};

export function minio(): ServiceSpec {
  return {
    command: [
      ...[
        'minio',
        'server',
        inRun('minio'),
        '--address',
        `127.0.0.1:${ports.minio}`,
      ],
      '--quiet',
    ],
    env: {
      HOME: inRun(),
      MINIO_ROOT_USER: STORE_ROOT_USER,
      MINIO_ROOT_PASSWORD: readState().secrets.storeRoot,
      MINIO_BROWSER: 'off',
      MINIO_CALLHOME_ENABLE: 'off',
    },
    probe: () => answers(`${minioUrl}/minio/health/cluster`),
  };
}

const mc = (...args: string[]) => runInside(['mc', ...args]);

async function createLockedBucket(name: string): Promise<void> {
  const bucket = `lab/${name}`;
  await mc('mb', '--with-lock', bucket);
  await mc(
    'retention',
    'set',
    '--default',
    'governance',
    `${RETENTION_DAYS}d`,
    bucket,
  );
  // An expired object becomes an old version, which goes a day later. The lock outranks both.
  await mc(
    'ilm',
    'rule',
    'add',
    '--expire-days',
    RETENTION_DAYS,
    '--noncurrent-expire-days',
    '1',
    bucket,
  );
}

/** Makes the locked buckets, and a key that can only put and get. */
export async function provisionStore(): Promise<void> {
  for (const name of [BUCKET, LEGACY_BUCKET, TEST_BUCKET])
    await createLockedBucket(name);

  const policy = inRun('store-policy.json');
  writeFileSync(policy, JSON.stringify(KEY_POLICY));
  await mc('admin', 'policy', 'create', 'lab', STORE_USER, policy);
  await runInside(['mc', 'admin', 'user', 'add', 'lab'], {
    input: `${STORE_USER}\n${readState().secrets.storeKey}\n`,
  });
  await mc(
    'admin',
    'policy',
    'attach',
    'lab',
    STORE_USER,
    '--user',
    STORE_USER,
  );
}
