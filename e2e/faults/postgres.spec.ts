// One portal on PostgreSQL, whose way to the API server can be broken.
import { randomBytes } from 'node:crypto';
import {
  apiServerUrl,
  attempt,
  inLab,
  postgresUrl,
  run,
  webPodSpec,
} from 'lab';
import { ownerOf, requestFor } from '../api/Client.ts';
import { openShell, shellOf } from '../api/Terminal.ts';
import { leftovers } from '../api/traces.ts';
import { expect, test } from '../support/fixtures.ts';
import { startPortal } from '../support/portal.ts';
import { Breaker } from './Breaker.ts';

const breaker = new Breaker();
let portal;

test.describe.configure({ mode: 'default' });
test.beforeAll(async () => {
  const port = await breaker.listen(Number(new URL(apiServerUrl).port));
  const lab = {
    name: 'lab',
    url: `https://127.0.0.1:${port}`,
    caFile: process.env.LAB_CLUSTER_CA_FILE,
  };
  const kubernetes = {
    clusterLocatorMethods: [{ type: 'config', clusters: [lab] }],
  };
  portal = await startPortal({ database: 'postgres', config: { kubernetes } });
});
test.afterAll(() => portal?.backend.kill());

function sql(statement) {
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
  newApp,
}) => {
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
    `select channel_key from sessions where id = '${shell.id}'`,
  );

  await shell.client.end(shell.id);
  await shell.client.settles(shell.id);
  await sql('checkpoint');
  expect(`${await shell.client.recording(shell.id)}`).toContain(secret);
  // The reason is stored in the clear, and shows that the search can find.
  expect(await Promise.all([secret, reason].map(isOnDisk))).toEqual([
    false,
    true,
  ]);
  expect(key.length).toBeGreaterThan(200);
  expect(key + Buffer.from(key, 'base64')).not.toContain('PRIVATE KEY');
});

test('a journal that failed stays the reason, though End reached the database first', async ({
  newApp,
}) => {
  const shell = await openShell(await newApp({ portal }), { mode: 'live' });
  await sql(`
    create function refuse() returns trigger language plpgsql as $$ begin raise 'the disk is full'; end $$;
    create trigger refuse before insert on journal
      for each row when (new.session_id = '${shell.id}') execute function refuse();
    create trigger refuse before update on sessions
      for each row when (old.state = 'active' and new.end_reason = 'recording-failed') execute function refuse();`);
  shell.type('x');
  await shell.tells({ type: 'ended', reason: 'recording-failed' });

  const ended = await shell.client.end(shell.id);
  expect(ended).toMatchObject({
    endReason: 'recording-failed',
    endDetail: expect.stringContaining('the disk is full'),
  });
  const { manifest } = await shell.client.get(`/sessions/${shell.id}/manifest`);
  expect(JSON.parse(manifest).end.reason).toBe('recording-failed');
});

test('a start outlasts connections that are reset, and after a longer outage can be tried again', async ({
  newApp,
}) => {
  const app = await newApp({ portal });
  const owner = ownerOf(app);
  // A sequence is not rolled back, so the database cuts one connection of the start, and no more.
  await sql(`
    create sequence cuts;
    create function cut() returns trigger language plpgsql as $$ begin
      if nextval('cuts') = 1 then perform pg_terminate_backend(pg_backend_pid()); end if;
      return new;
    end $$;
    create trigger cut before update on sessions
      for each row when (new.progress like '%"launch"%') execute function cut();`);
  const brief = await owner.start(requestFor(app));
  breaker.resetNext(8);
  await owner.reaches(brief.id, 'active');
  await owner.end(brief.id);

  const { id } = await owner.start(requestFor(app));
  breaker.resetNext(Infinity);
  await owner.reaches(id, 'ending');
  breaker.resetNext(0);
  expect((await owner.reaches(id, 'approved')).error.code).toBe(
    'cluster-unavailable',
  );
  expect(await leftovers(app.namespace)).toEqual([]);

  const shell = await shellOf(owner, id);
  expect(await shell.run('echo the second try')).toBe('the second try');
  await owner.end(id);
  expect(`${await owner.recording(id)}`).toContain('the second try');
});
