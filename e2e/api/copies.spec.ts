import { writeFileSync } from 'node:fs';
import { BUSYBOX_IMAGE, run, webPodSpec } from 'lab';
import { loadAll } from 'js-yaml';
import { expect, test } from '../support/fixtures.ts';
import { apply, kubectlJson } from '../support/kubectl.ts';
import { listPods } from '../support/namespace.ts';
import { claimOf } from '../support/pods.ts';
import { ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';

test('under Pod Security restricted, both modes read a key that the app mounts by subPath', async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  podSpec.containers[0].volumeMounts[0] = {
    name: 'config',
    mountPath: '/etc/shop/config.json',
    subPath: 'config.json',
  };
  const app = await newApp({
    podSpec,
    labels: {
      'hangar.io/tier': 'ground',
      'pod-security.kubernetes.io/enforce': 'restricted',
    },
  });
  for (const [mode, path] of [
    ['copy', '/mnt/app/etc/shop/config.json'],
    ['live', '/mnt/volumes/config/config.json'],
  ]) {
    const shell = await openShell(app, { mode, volumeAccess: true });
    expect(await shell.run(`jq .database.port ${path}`)).toBe('5423');
    const { notices } = await shell.client.end(shell.id);
    expect(notices.some(notice => notice.includes('/mnt/volumes'))).toBe(
      mode === 'live',
    );
  }
});

test('a held copy outlives probes that it cannot pass, runs no init step, and joins no Service', async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  const [web] = podSpec.containers;
  web.livenessProbe = {
    ...web.readinessProbe,
    periodSeconds: 1,
    failureThreshold: 1,
  };
  podSpec.volumes.push({ name: 'scratch', emptyDir: {} });
  web.volumeMounts.push({ name: 'scratch', mountPath: '/scratch' });
  podSpec.initContainers = [
    {
      name: 'migrate',
      image: BUSYBOX_IMAGE,
      command: ['touch', '/scratch/migrated'],
      volumeMounts: [{ name: 'scratch', mountPath: '/scratch' }],
    },
  ];
  const app = await newApp({ podSpec });

  const shell = await openShell(app, {
    volumeAccess: true,
    processAccess: true,
  });
  expect(await shell.run('sleep 4; ls -A /mnt/app/scratch')).toBe('');
  expect(
    await shell.run(
      'tr "\\0" "\\n" </proc/$APP_PID/environ | grep SHOP_CONFIG',
    ),
  ).toBe('SHOP_CONFIG=/etc/shop/config.json');
  const { items } = await kubectlJson(['get', 'endpointslices'], {
    namespace: app.namespace,
  });
  expect(
    items.flatMap(({ endpoints }) =>
      endpoints.map(({ targetRef }) => targetRef.name),
    ),
  ).toEqual([app.pod]);
  expect((await shell.client.end(shell.id)).notices.join(' ')).toContain(
    'migrate',
  );
});

test('a crashing pod opens as a held copy, and live mode says why it cannot', async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  Object.assign(podSpec.containers[0], {
    image: BUSYBOX_IMAGE,
    command: ['sh', '-c', 'exit 3'],
  });
  const app = await newApp({ podSpec, until: 'created' });
  const owner = ownerOf(app);
  await expect
    .poll(
      async () =>
        (await owner.get(`/targets?entityRef=${app.entityRef}`)).environments[0]
          .pods[0],
      { timeout: 90_000 },
    )
    .toMatchObject({ status: 'CrashLoopBackOff', lastExit: { code: 3 } });
  expect(
    await owner.refusal('POST', '/sessions', requestFor(app, { mode: 'live' })),
  ).toMatchObject({
    status: 409,
    code: 'target-unusable',
    message: expect.stringContaining('copy'),
  });

  const shell = await openShell(app, { volumeAccess: true });
  expect(
    await shell.run('jq .database.port /mnt/app/etc/shop/config.json'),
  ).toBe('5423');
  await owner.end(shell.id);
});

test('a running copy of a pod with a claim, a native sidecar and a downward label starts, and cannot write the claim', async ({
  newApp,
}) => {
  const podSpec = webPodSpec();
  const [web] = podSpec.containers;
  web.env.push({
    name: 'APP',
    valueFrom: { fieldRef: { fieldPath: "metadata.labels['app']" } },
  });
  web.volumeMounts.push({ name: 'data', mountPath: '/data' });
  podSpec.volumes.push({
    name: 'data',
    persistentVolumeClaim: { claimName: 'data' },
  });
  podSpec.initContainers = [
    {
      name: 'sidecar',
      image: BUSYBOX_IMAGE,
      command: ['sleep', '4321'],
      restartPolicy: 'Always',
    },
  ];
  const app = await newApp({
    podSpec,
    objects: claimOf('data'),
  });

  const shell = await openShell(app, {
    hold: false,
    volumeAccess: true,
    processAccess: true,
  });
  await shell.run('until pgrep -x web; do sleep 0.1; done');
  expect(
    await shell.run(
      'tr "\\0" "\\n" < /proc/$(pgrep -x web)/environ | grep ^APP=',
    ),
  ).toBe('APP=web');
  expect(await shell.run('pgrep -cfx "sleep 4321"')).toBe('1');
  for (const claim of ['/mnt/app/data', '/proc/$(pgrep -x web)/root/data']) {
    expect(await shell.run(`touch ${claim}/x`)).toContain(
      'Read-only file system',
    );
  }

  // The lab has one node and no disk to attach, so the attach controller's part is played here.
  const metadata = { name: 'replacement', namespace: app.namespace };
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata };
  await apply([{ ...pod, spec: { ...podSpec, nodeName: 'another' } }]);
  const { uid } = (
    await kubectlJson([
      'get',
      'pod',
      metadata.name,
      '--namespace',
      app.namespace,
    ])
  ).metadata;
  await apply([
    {
      apiVersion: 'v1',
      kind: 'Event',
      metadata,
      involvedObject: { kind: 'Pod', ...metadata, uid },
      reason: 'FailedAttachVolume',
    },
  ]);
  await shell.tells({ type: 'ended', reason: 'claim-needed' });
  expect(
    (await shell.client.reaches(shell.id, 'ended')).notices.join(' '),
  ).toContain('read-only');
});

test("a copy can have an egress profile that its namespace has, and that profile's policy selects it", async ({
  app,
}, testInfo) => {
  const { namespace } = app;
  const profiles = testInfo.outputPath('profiles.yaml');
  writeFileSync(
    profiles,
    JSON.stringify({
      profiles: [
        {
          name: 'database',
          namespaces: [namespace],
          egress: [{ ports: [{ port: 5432 }] }],
        },
      ],
    }),
  );
  const rendered = await run([
    'breakglass',
    'manifests',
    '--user',
    'unused',
    '--image',
    process.env.LAB_DEBUG_IMAGE,
    '--egress-profiles',
    profiles,
  ]);
  const policies = (loadAll(rendered) as { kind: string }[]).filter(
    object => object?.kind === 'NetworkPolicy',
  );
  await apply(policies);

  const { environments } = await ownerOf(app).get(
    `/targets?entityRef=${app.entityRef}`,
  );
  expect(environments[0].egressProfiles).toEqual([{ name: 'database' }]);
  const shell = await openShell(app, { network: 'database' });
  expect(shell.text.replace(/\s+/g, ' ')).toContain(
    'if the cluster enforces network policies',
  );
  expect(policies).toHaveLength(2);
  for (const { spec } of policies) {
    const selector = Object.entries(spec.podSelector.matchLabels)
      .map(label => label.join('='))
      .join(',');
    expect(
      (await listPods(namespace, selector)).map(pod => pod.metadata.name),
    ).toEqual([`breakglass-${shell.id}`]);
  }
  await shell.client.end(shell.id);
});
