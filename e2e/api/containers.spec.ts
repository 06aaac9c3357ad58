import { setTimeout as sleep } from 'node:timers/promises';
import { webPodSpec } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { containerReaches, podOf } from '../support/pods.ts';
import { ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';

const securityContext = { runAsUser: 1234, runAsGroup: 5678 };
const roleOf = "tr '\\0' '\\n' </proc/$APP_PID/environ | grep ^ROLE=";
const named = (name, more = {}) =>
  podOf({ name, env: [{ name: 'ROLE', value: name }], ...more }).containers[0];

test('a stuck init container and a native sidecar each open live and as a held copy', async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: podOf(
      {},
      {
        securityContext,
        initContainers: [
          named('agent', { restartPolicy: 'Always' }),
          named('migrate'),
        ],
      },
    ),
    until: 'created',
  });
  await containerReaches(app, 'migrate', { state: { running: {} } });
  expect(
    (
      await ownerOf(app).refusal(
        'POST',
        '/sessions',
        requestFor(app, { mode: 'live' }),
      )
    ).message,
  ).toContain('The pod is waiting for migrate');
  for (const container of ['agent', 'migrate'])
    for (const mode of [{ mode: 'live', restart: false }, {}]) {
      const shell = await openShell(app, {
        container,
        processAccess: true,
        ...mode,
      });
      expect(await shell.run(roleOf)).toBe(`ROLE=${container}`);
      await shell.client.end(shell.id);
    }
  expect(
    await ownerOf(app).refusal(
      'POST',
      '/sessions',
      requestFor(app, { container: 'migrate', hold: false }),
    ),
  ).toMatchObject({
    status: 409,
    message: expect.stringContaining('migrate is an init container'),
  });
});

test("$APP_PID is the chosen container's among those that share their processes, and its launcher's child", async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: podOf(
      {},
      {
        securityContext,
        shareProcessNamespace: true,
        containers: [
          named('web'),
          named('worker', { command: ['sh', '-c', 'tail -f /dev/null; exit'] }),
          named('last'),
        ],
      },
    ),
  });
  // A script's child counts as the app once it has run for this long.
  await sleep(2000);
  for (const mode of [
    { mode: 'live', restart: false },
    { hold: false, processAccess: true },
  ]) {
    const shell = await openShell(app, { container: 'worker', ...mode });
    expect(await shell.run(roleOf)).toBe('ROLE=worker');
    if (mode.mode)
      expect(await shell.run('cat /proc/$APP_PID/comm')).toBe('tail');
    await shell.client.end(shell.id);
  }
});

test('runAs gives the shell a user, and the greeting names the right one if it is wrong', async ({
  app,
}) => {
  const shell = await openShell(app, {
    mode: 'live',
    processAccess: true,
    volumeAccess: true,
    runAs: '7:8',
  });
  expect(await shell.run('echo $(id -u):$(id -g)')).toBe('7:8');
  expect(shell.text.replace(/\s+/g, ' ')).toContain(
    'Ask again, to run as 1234:5678.',
  );
  expect(await shell.client.end(shell.id)).toMatchObject({
    runAs: '7:8',
    notices: [expect.stringContaining('will be unreadable')],
  });
});

test("the greeting names a volume's file that the shell cannot read", async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  delete podSpec.securityContext.fsGroup;
  const app = await newApp({ podSpec });
  const shell = await openShell(app, { volumeAccess: true });
  expect(shell.text.replace(/\s+/g, ' ')).toContain(
    'cannot read 1 of the volumes\' files or folders, such as "/mnt/app/etc/shop-secrets/database-password"',
  );
  await shell.client.end(shell.id);
});

test("an absolute link leads to the app's file, and never to the debug image's", async ({
  newApp,
}) => {
  const make =
    'cd /data; mkdir v1; echo one >v1/f; ln -s f v1/l; ln -s /data/v1 current; ln -s /etc/os-release os; ln -s /bin/busybox box; exec sleep 3600';
  const app = await newApp({
    podSpec: podOf(
      {
        command: ['sh', '-c', make],
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
      },
      { securityContext, volumes: [{ name: 'data', emptyDir: {} }] },
    ),
  });
  for (const [terms, root] of [
    [{ volumeAccess: true }, '/mnt/app'],
    [{ processAccess: true }, '/proc/1/root'],
  ]) {
    const shell = await openShell(app, {
      mode: 'live',
      restart: false,
      ...terms,
    });
    const data = `${root}/data`;
    expect(
      await shell.run(`sort ${data}/current/f; cd ${data}; cat current/l`),
    ).toBe('one\none');
    expect(await shell.run(`ls -l ${data}/current/`)).toMatch(
      /^total \d+\n-.* f\nl.* l -> f$/,
    );
    expect(await shell.run('test -e /etc/os-release && cat os')).toBe(
      'cat: os: No such file or directory',
    );
    expect(await shell.run('cd current')).toContain(`Use: cd "${data}/v1"`);
    expect(await shell.run('test -s box; echo $?')).toBe(
      terms.processAccess ? '0' : '1',
    );
    await shell.client.end(shell.id);
  }
});
