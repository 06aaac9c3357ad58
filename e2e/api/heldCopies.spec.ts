import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { claimOf, podOf } from '../support/pods.ts';
import { openShell } from './Terminal.ts';

const securityContext = { runAsUser: 1234, runAsGroup: 5678 };

test('every kind of copy opens where a LimitRange leaves a pod little room', async ({
  newApp,
}) => {
  const resources = { limits: { cpu: '800m', memory: '400Mi' } };
  const limits = [
    {
      type: 'Pod',
      max: { cpu: '1', memory: '512Mi' },
      min: { memory: '128Mi' },
      maxLimitRequestRatio: { memory: '3' },
    },
  ];
  const env = [
    {
      name: 'MEMORY',
      valueFrom: {
        resourceFieldRef: { resource: 'requests.memory', divisor: '1Mi' },
      },
    },
  ];
  const app = await newApp({
    podSpec: podOf({ resources, env }, { securityContext }),
    objects: [
      {
        apiVersion: 'v1',
        kind: 'LimitRange',
        metadata: { name: 'small' },
        spec: { limits },
      },
    ],
  });
  for (const terms of [
    {},
    { processAccess: true },
    { hold: false, processAccess: true },
  ]) {
    const shell = await openShell(app, terms);
    expect(await shell.run('echo open')).toBe('open');
    if (terms.processAccess)
      expect(
        await shell.run(
          'grep -z ^MEMORY= /proc/$APP_PID/environ | tr -d \\\\0',
        ),
      ).toBe('MEMORY=400');
    await shell.client.end(shell.id);
  }
});

test("the default copy has only the shell, so it opens without the app's image or resources", async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: podOf(
      {
        image: 'lab.invalid/missing:1',
        imagePullPolicy: 'Never',
        resources: { requests: { cpu: '500' } },
      },
      {
        initContainers: [
          podOf({ name: 'step', command: ['true'] }).containers[0],
        ],
      },
    ),
    until: 'created',
  });
  const shell = await openShell(app);
  const [{ spec }] = await listPods(app.namespace, 'hangar.io/breakglass-copy');
  expect([spec.initContainers, spec.volumes, spec.containers.length]).toEqual([
    undefined,
    undefined,
    1,
  ]);
  await shell.client.end(shell.id);

  const held = await openShell(app, { processAccess: true });
  expect(held.text.replace(/\s+/g, ' ')).toContain(
    "The app's container is not running",
  );
  await expect
    .poll(
      async () => (await held.client.get(`/sessions/${held.id}`)).appStopped,
    )
    .toContain('ErrImageNeverPull');
  await held.client.end(held.id);
});

test('mounts inside other mounts open in a held copy, with and without its app', async ({
  newApp,
}) => {
  const mounts = {
    '/spool': { name: 'scratch' },
    '/spool/deep/config.json': { name: 'config', subPath: 'config.json' },
    '/etc/shop/': { name: 'config' },
    '/etc/shop/secrets': { name: 'secrets' },
    '/data': { name: 'data' },
    '/data/config': { name: 'config' },
    '/dev/shm': { name: 'shared' },
  };
  const app = await newApp({
    podSpec: podOf(
      {
        volumeMounts: Object.entries(mounts).map(([mountPath, mount]) => ({
          mountPath,
          ...mount,
        })),
      },
      {
        securityContext,
        volumes: [
          { name: 'scratch', emptyDir: {} },
          { name: 'shared', emptyDir: { medium: 'Memory' } },
          { name: 'config', configMap: { name: 'web' } },
          { name: 'secrets', secret: { secretName: 'web' } },
          { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
        ],
      },
    ),
    objects: claimOf('data'),
  });
  const files =
    'spool/deep/config.json etc/shop/config.json data/config/config.json';
  for (const processAccess of [false, true]) {
    const shell = await openShell(app, { volumeAccess: true, processAccess });
    for (const root of processAccess ? ['/mnt/app', '$APP_ROOT'] : ['/mnt/app'])
      expect(
        await shell.run(
          `cd ${root}; jq .database.port ${files}; cat etc/shop/secrets/*`,
        ),
      ).toBe('5423\n5423\n5423\ndemo-only-password');
    if (processAccess)
      expect(
        await shell.run("app sh -c 'echo both >$TMPDIR/f'; cat $TMPDIR/f"),
      ).toBe('both');
    await shell.client.end(shell.id);
  }
});

test("a held app's programs write only with process control, and reach only the destinations", async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: podOf(
      { volumeMounts: [{ name: 'spool', mountPath: '/spool' }] },
      { securityContext, volumes: [{ name: 'spool', emptyDir: {} }] },
    ),
  });
  const shell = await openShell(app, {
    processAccess: true,
    destinations: ['db.data:5432'],
  });
  expect(await shell.run('app sh -c "id -u; id -g; ls /"')).toMatch(
    /^1234\n5678\nbin\s/,
  );
  expect(await shell.run('app touch /spool/f')).toContain(
    'Read-only file system',
  );
  expect(await shell.run('app nc db.data 5432 </dev/null; echo $?')).toBe('0');
  expect(await shell.run('app nc db.data 5433')).toContain(
    'Ask for the destination db.data:5433',
  );
  expect(await shell.run('app grep -c db.data /etc/hosts')).toBe('1');
  await shell.client.end(shell.id);

  const control = await openShell(app, {
    processAccess: true,
    processControl: true,
  });
  expect(await control.run('app touch /spool/f; ls $APP_ROOT/spool')).toBe('f');
  await control.client.end(control.id);
});
