import { randomBytes } from 'node:crypto';
import { attempt, inLab, postgresUrl, run, webPodSpec } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { openShell } from './Terminal.ts';

function sql(portal, statement) {
  const database = new URL(postgresUrl);
  database.pathname = `${portal.name.replaceAll('-', '_')}_breakglass`;
  return run([
    'psql',
    '--no-align',
    '--tuples-only',
    `${database}`,
    '--command',
    statement,
  ]);
}

/** Whether the data directory, with its WAL, has this text: as it is, in hex, or in base64 at any offset. */
async function isOnDisk(text) {
  const bytes = Buffer.from(text);
  const forms = [
    text,
    bytes.toString('hex'),
    ...[0, 1, 2].map(skip =>
      bytes.subarray(skip).toString('base64').slice(0, -4),
    ),
  ];
  const patterns = forms.flatMap(form => ['--regexp', form]);
  const { stdout } = await attempt([
    ...[
      'env',
      'LC_ALL=C',
      'grep',
      '--recursive',
      '--fixed-strings',
      '--files-with-matches',
    ],
    ...patterns,
    inLab('run', 'postgres'),
  ]);
  return stdout !== '';
}

test("nothing that a sensitive session printed reaches the database's files, nor its channel's key", async ({
  newPortal,
  newApp,
}) => {
  const portal = await newPortal({ database: 'postgres' });
  const [secret, reason] = [1, 2].map(() => randomBytes(16).toString('hex'));
  const objects = [
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'vault' },
      stringData: { secret },
    },
  ];
  const podSpec = webPodSpec();
  podSpec.volumes.push({ name: 'vault', secret: { secretName: 'vault' } });
  podSpec.containers[0].volumeMounts.push({
    name: 'vault',
    mountPath: '/vault',
  });
  const app = await newApp({ portal, objects, podSpec });
  const shell = await openShell(app, {
    mode: 'live',
    volumeAccess: true,
    reason,
  });
  expect(await shell.run('cat /mnt/app/vault/secret')).toContain(secret);
  const key = await sql(
    portal,
    `select channel_key from sessions where id = '${shell.id}'`,
  );

  await shell.client.end(shell.id);
  await shell.client.settles(shell.id);
  await sql(portal, 'checkpoint');
  expect(`${await shell.client.recording(shell.id)}`).toContain(secret);
  // The reason is stored in the clear, and shows that the search can find.
  expect(await Promise.all([secret, reason].map(isOnDisk))).toEqual([
    false,
    true,
  ]);
  expect(key.length).toBeGreaterThan(200);
  expect(key + Buffer.from(key, 'base64')).not.toContain('PRIVATE KEY');
});
