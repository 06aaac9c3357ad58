import { spawn } from 'node:child_process';
import { createDecipheriv, randomBytes } from 'node:crypto';
import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inLab, run, TEST_BUCKET, webPodSpec } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { isReady, listPods } from '../support/namespace.ts';
import { openShell } from './Terminal.ts';
import { processesNamed, recorded, withDatabase } from './traces.ts';

/** The text as it is, in hex, and in base64 at each of the three alignments. */
function disguises(text) {
  const bytes = Buffer.from(text);
  return [
    text,
    bytes.toString('hex'),
    ...[0, 1, 2].map(skip =>
      bytes.subarray(skip).toString('base64').slice(0, -4),
    ),
  ];
}

// Other tests' pods and the database's side files come and go, so both of these pass over what has just gone.
function filesUnder(directory) {
  return globSync('**', { cwd: directory })
    .map(name => join(directory, name))
    .filter(path => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function holding(files, text) {
  const forms = disguises(text);
  return files.filter(file => {
    try {
      const content = readFileSync(file);
      return forms.some(form => content.includes(form));
    } catch (error) {
      if (error.code === 'ENOENT') return false;
      throw error;
    }
  });
}

test('a Secret that is printed reaches no log, and an operator who attaches can neither read nor type', async ({
  newApp,
}) => {
  const secret = randomBytes(24).toString('hex');
  const podSpec = webPodSpec();
  podSpec.volumes.find(volume => volume.secret).secret.secretName = 'unique';
  const app = await newApp({
    podSpec,
    objects: [
      {
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { name: 'unique' },
        stringData: { secret },
      },
    ],
  });
  const { namespace, pod } = app;
  const shell = await openShell(app, { mode: 'live', volumeAccess: true });
  const container = `breakglass-${shell.id}`;

  const operator = spawn('kubectl', [
    'attach',
    '--stdin',
    '--quiet',
    '--namespace',
    namespace,
    pod,
    '--container',
    container,
  ]);
  let overheard = '';
  const overhear = data => (overheard += data);
  operator.stdout.on('data', overhear);
  operator.stderr.on('data', overhear);
  try {
    await expect
      .poll(async () => (await shell.run('seq 300')) && overheard.length)
      .toBeGreaterThan(1000);
    operator.stdin.write('\nintruder=yes\n');
    const heard = overheard.length;
    expect(await shell.run('cat /mnt/app/etc/shop-secrets/secret; echo')).toBe(
      secret,
    );
    await expect.poll(() => overheard.length).toBeGreaterThan(heard);
    expect(await shell.run('echo "[$intruder]"')).toBe('[]');
  } finally {
    operator.kill();
  }

  await shell.client.end(shell.id, { restart: false });
  const cast = await shell.client.recording(shell.id);
  expect(`${recorded(cast, 'o')}`).toContain(secret);
  expect(`${cast}`).not.toContain('intruder=yes');

  const podLog = await kubectl(['logs', pod, '--container', container], {
    namespace,
  });
  expect(podLog.length).toBeGreaterThan(1000);
  for (const form of disguises(secret))
    expect(podLog + overheard).not.toContain(form);
  const logs = [
    inLab('logs'),
    inLab('run', 'root', 'var', 'log', 'pods'),
  ].flatMap(filesUnder);
  expect(logs.filter(file => file.includes(container))).not.toEqual([]);
  expect(holding(logs, secret)).toEqual([]);
});

/** Decrypts the channel's key with the session's own, from the bucket. */
async function channelKeyOf(id, stored) {
  const file = test.info().outputPath('journal.key');
  await run([
    'mc',
    'cp',
    `lab/${TEST_BUCKET}/sessions/${id}/journal.key`,
    file,
  ]);
  const bytes = Buffer.from(stored, 'base64');
  const decipher = createDecipheriv(
    'aes-256-gcm',
    readFileSync(file),
    bytes.subarray(0, 12),
  );
  const plain = decipher.update(bytes.subarray(12, -16));
  return /BEGIN PRIVATE KEY-----\\n(.{64})/.exec(`${plain}`)[1];
}

test("the channel's key is only in the database, encrypted like the journal, and is forgotten at the end", async ({
  newPortal,
  newApp,
}) => {
  const app = await newApp({ portal: await newPortal() });
  // Sensitive, or the search index would take up the output that the journal lets go.
  const shell = await openShell(app, { mode: 'live', volumeAccess: true });
  const printed = await shell.run('openssl rand -hex 20');
  const database = () =>
    filesUnder(inLab('run', app.portal.name)).filter(file =>
      /breakglass\.sqlite/.test(file),
    );
  const { channel_key: stored } = withDatabase(app.portal, db =>
    db.prepare('select channel_key from sessions where id = ?').get(shell.id),
  );
  const key = await channelKeyOf(shell.id, stored);
  const encrypted = stored.slice(0, 64);
  expect(
    [encrypted, key, printed].map(text => holding(database(), text).length > 0),
  ).toEqual([true, false, false]);

  const inCluster = await kubectl(
    ['get', 'pods,rolebindings,events,secrets,configmaps', '--output=json'],
    { namespace: app.namespace },
  );
  const inApi = JSON.stringify([
    await shell.client.get(`/sessions/${shell.id}`),
    await shell.client.get('/sessions'),
  ]);
  expect(inCluster + inApi).not.toContain(key);

  await shell.client.end(shell.id);
  await shell.client.settles(shell.id);
  await expect
    .poll(() =>
      [encrypted, key, printed].flatMap(text => holding(database(), text)),
    )
    .toEqual([]);
  expect(holding(filesUnder(inLab('logs')), key)).toEqual([]);
});

test("with network none the app's own port is out of reach, and with pod it is not", async ({
  app,
}) => {
  const curl =
    'curl --silent --max-time 20 --output /dev/null --write-out "%{http_code}\\n" http://127.0.0.1:8080/healthz';
  const refused =
    'breakglass: This session may not connect to 127.0.0.1:8080. Ask for the destination 127.0.0.1:8080.\n000';
  for (const [network, status] of [
    ['none', refused],
    ['pod', '200'],
  ]) {
    const shell = await openShell(app, {
      mode: 'live',
      network,
      restart: false,
    });
    expect(await shell.run(curl)).toBe(status);
    expect(await shell.run('ss -Hltn')).toContain(':8080');
    await shell.client.end(shell.id);
  }
  const copy = await openShell(app, { hold: false });
  await copy.run('until ss -Hltn | grep -q 8080; do sleep 0.1; done');
  expect(await copy.run(curl)).toBe(refused);
  await copy.client.end(copy.id);
});

test("End kills what was left in the background, even after the shell tried to stop the supervisor, and spares the app's processes", async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: { ...webPodSpec(), shareProcessNamespace: true },
  });
  const shell = await openShell(app, { mode: 'live', restart: false });
  expect(await shell.client.get(`/sessions/${shell.id}`)).toMatchObject({
    processAccess: true,
    sensitive: true,
  });
  const name = `left-${shell.id}`;
  await shell.run(
    `for _ in 1 2 3; do (setsid -f bash -c 'trap "" HUP TERM; exec -a ${name} sleep 1000' &); done`,
  );
  await expect.poll(() => processesNamed(name)).toBe(3);
  expect(await shell.run('kill -STOP $PPID')).toMatch(/not permitted|denied/);

  await shell.client.end(shell.id);
  expect(processesNamed(name)).toBe(0);
  expect(
    (await listPods(app.namespace))[0].status.containerStatuses,
  ).toMatchObject([{ restartCount: 0, state: { running: {} } }]);
});

test('a flood is stopped before a pod with little storage is evicted', async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  podSpec.containers[0].resources = { limits: { 'ephemeral-storage': '20Mi' } };
  const app = await newApp({ podSpec });
  const shell = await openShell(app, { mode: 'live', restart: false });
  shell.type('yes\r');
  await shell.tells({ type: 'ended', reason: 'output-cap' });
  await shell.client.reaches(shell.id, 'ended');

  const logged = filesUnder(inLab('run', 'root', 'var', 'log', 'pods'))
    .filter(file => file.includes(shell.id))
    .reduce((sum, file) => sum + statSync(file).size, 0);
  expect(logged).toBeGreaterThan(1024 * 1024);
  expect(logged).toBeLessThanOrEqual(5 * 1024 * 1024);
  expect(
    (await listPods(app.namespace)).map(pod => [
      pod.metadata.name,
      isReady(pod),
    ]),
  ).toEqual([[app.pod, true]]);
});
