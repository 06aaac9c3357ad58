import type {
  V1CronJob,
  V1Job,
  V1Pod,
  V1PodSpec,
} from '@kubernetes/client-node';
import { expect, test } from '@playwright/test';
import { IDENTITY, listOf, nodeAddress, webPodSpec } from 'lab';
import { randomUUID } from 'node:crypto';
import { apply, kubectl, kubectlJson } from '../support/kubectl.ts';
import { createNamespace, emptyNamespacesOf } from '../support/namespace.ts';
import { installation } from './installation.ts';
import { objects, samples } from './objects.ts';

const image = process.env.LAB_DEBUG_IMAGE ?? '';
const identity = { kind: 'ServiceAccount' as const, ...IDENTITY };
const labels = {
  'hangar.io/tier': 'ground',
  'pod-security.kubernetes.io/enforce': 'restricted',
};

let app: string;
test.beforeEach(() => {
  app = `policies-${randomUUID().slice(0, 8)}`;
});
test.afterEach(() => emptyNamespacesOf(app));

function grantIn(namespace: string, mode: 'copy' | 'live', ttlMinutes = 30) {
  return objects.buildGrant({
    sessionId: randomUUID(),
    namespace,
    mode,
    identity,
    requester: 'user:default/developer',
    ttlMinutes,
  });
}

function launchOf(terms: Parameters<typeof samples.launchOf>[0]) {
  const limit = new Date(Date.now() + 600_000);
  return samples.launchOf(terms, {
    sessionId: randomUUID(),
    container: 'web',
    image,
    endsAt: limit,
    limit,
  });
}

/** The demo app, with a mount inside another, a subPath, and its labels in a file. */
function awkwardPodSpec(): V1PodSpec {
  const spec = webPodSpec();
  spec.volumes?.push({
    name: 'info',
    downwardAPI: {
      items: [{ path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } }],
    },
  });
  spec.containers[0].volumeMounts?.push(
    { name: 'info', mountPath: '/etc/shop/info' },
    { name: 'config', mountPath: '/etc/one.json', subPath: 'config.json' },
  );
  return spec;
}

test("a held copy and a live container start under Pod Security restricted, and read the app's files", async () => {
  const { name: namespace } = await createNamespace(app, {
    labels,
    bare: true,
    podSpec: awkwardPodSpec(),
  });
  const pod = await kubectlJson<V1Pod>(['get', 'pod/web'], { namespace });
  const asPortal = (args: string[], input?: string) =>
    kubectl([`--as=${objects.usernameOf(identity)}`, ...args], {
      namespace,
      input,
    });
  await asPortal(
    ['create', '--filename=-'],
    listOf([grantIn(namespace, 'copy'), grantIn(namespace, 'live')]),
  );

  const access = { processAccess: true, volumeAccess: true };
  const [copy, live] = [
    launchOf(access),
    launchOf({ ...access, mode: 'live' }),
  ];
  await expect(() =>
    asPortal([
      'patch',
      'pod/web',
      `--patch=${JSON.stringify(objects.processAccessPatch(live.sessionId))}`,
    ]),
  ).toPass();
  await asPortal(
    ['create', '--filename=-'],
    JSON.stringify(objects.buildCopy(pod, copy)),
  );
  const patch = {
    spec: { ephemeralContainers: [objects.buildEphemeralContainer(pod, live)] },
  };
  await asPortal([
    'patch',
    'pod/web',
    '--subresource=ephemeralcontainers',
    `--patch=${JSON.stringify(patch)}`,
  ]);

  const shells = [
    {
      podName: objects.debugName(copy.sessionId),
      id: copy.sessionId,
      part: '/mnt/app/etc/one.json',
    },
    {
      podName: 'web',
      id: live.sessionId,
      part: '/mnt/volumes/config/config.json',
    },
  ];
  for (const { podName, id, part } of shells) {
    const inShell = (script: string) =>
      kubectl(
        [
          'exec',
          podName,
          '--container',
          objects.debugName(id),
          '--',
          'bash',
          '-c',
          script,
        ],
        { namespace },
      );
    await expect(() => inShell('true')).toPass({ timeout: 90_000 });
    expect(
      await inShell('cat /mnt/app/etc/shop-secrets/database-password'),
    ).toBe('demo-only-password');
    expect(await inShell('cat /mnt/app/etc/shop/info/labels')).toBe(
      'app="web"',
    );
    expect(await inShell(`cat ${part}`)).toContain('"database"');
    expect(
      await inShell('cat /proc/[0-9]*/environ 2>/dev/null; true'),
    ).toContain('SHOP_CONFIG=');
    expect(await inShell('find /mnt /run -name token 2>/dev/null; true')).toBe(
      '',
    );
  }
  const processes = await kubectl(
    [
      'exec',
      shells[0].podName,
      '--container',
      shells[0].podName,
      '--',
      'ps',
      '-eo',
      'args',
    ],
    { namespace },
  );
  expect(processes).toContain('breakglass-supervisor sleep');
  expect(processes).not.toMatch(/^\/web/m);
});

test('the reaper removes expired grants, copies and attestations, past the first page, and nothing else', async () => {
  const { name: namespace } = await createNamespace(app, {
    labels,
    bare: true,
    until: 'created',
  });
  const pod = await kubectlJson<V1Pod>(['get', 'pod/web'], { namespace });
  const copyFor = (ttl: string) => {
    const copy = objects.buildCopy(pod, launchOf({}));
    return {
      ...copy,
      metadata: {
        ...copy.metadata,
        labels: { ...copy.metadata?.labels, [objects.labels.ttl]: ttl },
      },
      spec: { ...copy.spec, schedulingGates: [{ name: 'example.com/never' }] },
    };
  };
  const named = (name: string, grant = grantIn(namespace, 'live', 0)) => ({
    ...grant,
    // Of a debug role, each would be reported as drift.
    roleRef: { ...grant.roleRef, name: 'view' },
    metadata: { ...grant.metadata, name },
  });
  // Lists are in the order of names, so these fill the first page.
  const lookalikes = Array.from({ length: 200 }, (_, index) =>
    named(`a-lookalike-${index}`),
  );
  const attested = (ttl: string) => {
    const stage = new objects.Stage(installation, namespace);
    const binding = objects.buildWitnessBinding(
      stage.attestation(randomUUID()),
    );
    const metadata = {
      ...binding.metadata,
      labels: { ...binding.metadata?.labels, [objects.labels.ttl]: ttl },
    };
    // With no statement in it, since only a person's token may write one.
    const role = { apiVersion: binding.apiVersion, kind: 'Role', metadata };
    return [role, { ...binding, metadata }];
  };
  const kept = [
    ...attested('60m'),
    grantIn(namespace, 'live'),
    copyFor('30m'),
    copyFor('never'),
    ...lookalikes,
  ];
  await kubectl(['create', '--filename=-'], {
    input: listOf([
      ...kept,
      grantIn(namespace, 'copy', 0),
      copyFor('0m'),
      ...attested('0m'),
    ]),
  });

  // The run that is due next minute, started now.
  const home = { namespace: objects.reaperIdentity.namespace };
  const cronJob = await kubectlJson<V1CronJob>(
    ['get', 'cronjob', objects.reaperIdentity.name],
    home,
  );
  const spec = cronJob.spec?.jobTemplate.spec;
  spec!.template.spec!.containers[0].env = [
    { name: 'API_SERVER', value: `https://${nodeAddress}:6443` },
  ];
  const name = `${objects.reaperIdentity.name}-${Math.ceil(Date.now() / 60_000)}-${app.slice(-8)}`;
  await apply(
    [
      {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name },
        spec: { ...spec, ttlSecondsAfterFinished: 120 },
      },
    ],
    home,
  );
  const status = async () =>
    (await kubectlJson<V1Job>(['get', 'job', name], home)).status;
  await expect
    .poll(async () => (await status())?.conditions?.length, {
      timeout: 120_000,
    })
    .toBeTruthy();
  expect(
    (await status())?.succeeded,
    await kubectl(['logs', `job/${name}`], home),
  ).toBe(1);

  const left = await kubectl(
    [
      'get',
      'pods,rolebindings,roles',
      '--output=jsonpath={.items[*].metadata.name}',
    ],
    { namespace },
  );
  expect(left.split(' ').sort()).toEqual(
    ['web', ...kept.map(({ metadata }) => metadata?.name)].sort(),
  );
});
