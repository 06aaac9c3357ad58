import { expect, test } from '@playwright/test';
import { attempt, run, stepUp } from 'lab';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import { apply, kubectl, kubectlJson } from '../support/kubectl.ts';
import { configOf, fileOf, image } from './doctor.ts';
import {
  activeScratch,
  admin,
  check,
  entry,
  manifests,
  named,
  objects,
  plane,
  problems,
  replace,
  startPlane,
  tokenOf,
  username,
  weakened,
  weakenings,
} from './plane.ts';

test.describe.configure({ mode: 'default' });
test.beforeAll(startPlane);
test.afterAll(() => plane?.stop());

test('it names any one policy, role or binding that is weakened or deleted', async () => {
  expect(await problems(['policies', 'roles'])).toEqual([]);
  const guards = manifests.filter(({ kind }) => kind in weakenings);
  expect(new Set(guards.map(({ kind }) => kind)).size).toBe(4);
  for (const object of guards) {
    const title = `fail: ${object.kind} ${object.metadata.name}`;
    const only = [
      object.kind.startsWith('Cluster')
        ? ('roles' as const)
        : ('policies' as const),
    ];
    await replace(weakened(object));
    expect(await problems(only)).toEqual([
      expect.stringContaining(`${title} differs at `),
    ]);
    await objects.delete(object);
    expect(await problems(only)).toEqual([`${title} is missing`]);
    await objects.create(object);
  }
});

test('the probes see a rule that no longer refuses, and a no-exec that only warns', async () => {
  await expect
    .poll(() => problems(['refusals']), { timeout: 90_000 })
    .toEqual([]);
  const [policy] = named('ValidatingAdmissionPolicy', 'pod-delete');
  const [binding] = named('ValidatingAdmissionPolicyBinding', 'no-exec');
  await replace(weakened(policy));
  await replace({
    ...binding,
    spec: { ...binding.spec, validationActions: ['Warn', 'Audit'] },
  });
  try {
    await expect
      .poll(
        async () => [
          ...new Set(
            (await problems(['refusals'])).map(line =>
              line.split(': ', 2).join(': '),
            ),
          ),
        ],
        { timeout: 90_000 },
      )
      .toEqual([
        'fail: tower-breakglass-pod-delete',
        'warn: tower-breakglass-no-exec',
      ]);
    expect(await activeScratch()).toEqual([]);
  } finally {
    await Promise.all([policy, binding].map(replace));
  }
});

test('it finds rights at rest, whether bound to the identity or to one of its groups', async () => {
  expect(await problems(['rights'])).toEqual([]);
  await admin(
    'create rolebinding direct --namespace default --clusterrole view --serviceaccount backstage:breakglass',
  );
  await admin('create clusterrole logs --verb get --resource pods/log');
  await admin(
    'create clusterrolebinding logs --clusterrole logs --group system:serviceaccounts',
  );
  await expect
    .poll(() => problems(['rights']))
    .toEqual([
      'fail: RoleBinding default/direct, to ClusterRole view',
      'fail: ClusterRoleBinding logs, to ClusterRole logs, lets its group system:serviceaccounts get pods/log',
      'fail: get pods/log',
    ]);
  await admin(
    'delete rolebinding/direct clusterrolebinding/logs --namespace default',
  );
});

test('it warns of namespaces with no app, no tier or no pinned owner', async () => {
  const app = { 'hangar.io/app': 'shop', 'hangar.io/env': 'prod' };
  const pinned = { 'hangar.io/owner': 'team' };
  const namespaces = [
    { name: 'half', labels: { 'hangar.io/app': 'shop' } },
    {
      name: 'misspelt',
      labels: { ...app, 'hangar.io/tier': 'grund' },
      annotations: pinned,
    },
    { name: 'untiered', labels: app, annotations: pinned },
    { name: 'unpinned', labels: { ...app, 'hangar.io/tier': 'flight' } },
    { name: 'ground', labels: { ...app, 'hangar.io/tier': 'ground' } },
  ];
  await apply(
    namespaces.map(metadata => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata,
    })),
    plane,
  );
  expect(await problems(['namespaces'])).toEqual([
    'warn: backstage',
    'warn: half',
    'warn: misspelt',
    'warn: untiered',
  ]);
  expect(await problems(['owners'])).toEqual(['warn: unpinned']);
});

const atEachLevel = ['portal', 'step-up', 'cluster'].map(level => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: {
    name: `at-${level}`,
    labels: {
      'hangar.io/app': 'shop',
      'hangar.io/env': level,
      'hangar.io/approval': level,
    },
  },
}));

test('it reports the level that each namespace really enforces', async () => {
  await apply(atEachLevel, plane);
  const levels = async (settings: object = { stepUp }) =>
    (await check(['levels'], { config: [configOf(settings, [entry])] })).filter(
      line => line.includes(': at-'),
    );
  const becomes = (line: string | RegExp, settings?: object) =>
    expect
      .poll(() => levels(settings))
      .toContainEqual(expect.stringMatching(line));

  await becomes(
    'warn: at-step-up asks for step-up, but the portal has no stepUp',
    {},
  );
  await becomes('warn: at-cluster asks for cluster, but no group is bound');
  await admin(
    'create rolebinding owners --namespace at-cluster --clusterrole tower-breakglass-signer-owner --group breakglass-signer:team',
  );
  expect(await levels()).toEqual([
    'ok: at-cluster: cluster',
    'ok: at-portal: portal',
    'ok: at-step-up: step-up',
  ]);
  await becomes('warn: at-cluster .* does not take tokens of', {
    stepUp: { ...stepUp, issuer: 'https://other.invalid' },
  });
  await becomes(
    'fail: at-portal asks for cluster, but it admits a grant with an invented approver',
    { stepUp, clusters: { test: { approval: 'cluster' } } },
  );
  await admin(
    'create rolebinding wide --namespace at-cluster --clusterrole cluster-admin --serviceaccount tower-breakglass:tower-breakglass-witness',
  );
  await becomes('warn: at-cluster .* statements that nobody made');
});

test(
  'a cluster that is rendered for the cluster level holds every Flight namespace to it, and still passes the probes',
  { tag: '@full' },
  async () => {
    await apply(atEachLevel, plane);
    const rendered = await run([
      ...['breakglass', 'manifests', '--image', image],
      ...['--service-account', 'backstage/breakglass', '--approval', 'cluster'],
    ]);
    await kubectl(['apply', '--filename=-'], { ...plane, input: rendered });
    const config = [
      configOf({ stepUp, clusters: { test: { approval: 'cluster' } } }, [
        entry,
      ]),
    ];
    try {
      await expect
        .poll(() => check(['levels'], { config }))
        .toContain(
          'warn: at-portal asks for cluster, but no group is bound as its owners',
        );
      expect(await check(['policies', 'refusals'], { config })).toEqual([
        expect.stringMatching(/^ok: Every policy/),
        expect.stringMatching(/^ok: \d+ forbidden requests/),
      ]);
    } finally {
      await apply(manifests, plane);
    }
  },
);

test('it names a suspended reaper, and does not vouch for egress on a cluster with no node', async () => {
  await admin(
    'patch cronjob tower-breakglass-reaper --namespace tower-breakglass --patch {"spec":{"suspend":true}}',
  );
  expect(await check(['reaper'])).toEqual([
    expect.stringMatching(/^fail: CronJob .* is suspended/),
  ]);
  expect((await check(['egress'])).at(-1)).toMatch(/^unknown: .*no node/);
});

test('it tells a shared identity by whose the tokens are, and a dead credential from one that is not at hand', async () => {
  const token = await tokenOf('breakglass');
  const identity = (credential: object, plugin: object) =>
    check(['identity'], {
      identity: {},
      config: [
        configOf({ clusters: { test: credential } }, [{ ...entry, ...plugin }]),
      ],
    });
  const lines = (...patterns: RegExp[]) =>
    patterns.map(pattern => expect.stringMatching(pattern));

  expect(
    await identity(
      { token },
      { serviceAccountToken: await tokenOf('breakglass') },
    ),
  ).toEqual(lines(/^ok/, /^fail: The Kubernetes plugin is .*breakglass too/));
  expect(
    await identity({ token }, { serviceAccountToken: await tokenOf('plugin') }),
  ).toEqual(lines(/^ok/, /^ok: .*somebody else/));
  expect(await identity({ token: 'revoked' }, { authProvider: 'aws' })).toEqual(
    lines(/^fail: .*does not accept/, /^unknown: .*aws credential/),
  );
  expect(await identity({ tokenFile: '/absent' }, {})).toEqual(
    lines(new RegExp(`^unknown: .*assume ${username}`), /^ok/),
  );
});

test('an operator without the rights gets unknown, never ok', async () => {
  const kubeconfig = fileOf({
    clusters: [
      {
        name: 'test',
        cluster: {
          server: plane.url,
          'certificate-authority-data': entry.caData,
        },
      },
    ],
    users: [{ name: 'test', user: { token: await tokenOf('plugin') } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  });
  const lines = await check(undefined, {
    kubeconfig,
    skip: ['version', 'identity', 'store', 'anchor'],
  });
  expect(lines).toEqual(
    Array(10).fill(expect.stringMatching(/^unknown: .*403/)),
  );
});

test(
  'a silent cluster does not stall another, and the exit code tells incomplete from failed',
  { tag: '@full' },
  async () => {
    const silent = createServer(socket =>
      socket.on('error', () => {}).resume(),
    ).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const view = await kubectlJson<{ clusters: object[]; contexts: object[] }>(
      ['config', 'view', '--raw', '--flatten'],
      plane,
    );
    view.clusters.push({
      name: 'silent',
      cluster: {
        server: `https://127.0.0.1:${(silent.address() as AddressInfo).port}`,
      },
    });
    view.contexts.push({
      name: 'silent',
      context: { cluster: 'silent', user: 'nobody' },
    });
    const flags = [
      '--kubeconfig',
      fileOf(view),
      '--config',
      configOf({ clusters: { silent: {}, test: {} } }, [entry]),
      '--timeout',
      '8',
    ];
    const doctor = async (only: string) =>
      stripVTControlCharacters(
        (
          await attempt([
            'sh',
            '-c',
            '"$@"; echo "exit $?"',
            'sh',
            'breakglass',
            'doctor',
            ...flags,
            '--only',
            only,
          ])
        ).stdout,
      );

    const [incomplete, failed] = await Promise.all([
      doctor('version'),
      doctor('version,store'),
    ]).finally(() => silent.close());
    expect(incomplete).toMatch(
      /Cluster silent .*\n +unknown +version .*nothing came within 8 s[^]*Cluster test .*\n +ok +version[^]*exit 2/,
    );
    expect(failed).toMatch(
      /fail +store +No store is configured[^]*Fix: [^]*exit 1/,
    );
  },
);

test("an interrupted run deletes its probe's namespace", async () => {
  const watch = spawn('kubectl', [
    '--kubeconfig',
    plane.kubeconfig,
    'get',
    'namespaces',
    '--watch',
    '--output=name',
    '--field-selector=status.phase=Active',
    '--selector=hangar.io/breakglass-doctor',
  ]);
  const flags = [
    '--kubeconfig',
    plane.kubeconfig,
    '--config',
    configOf({}, [entry]),
    '--only',
    'refusals',
  ];
  const doctor = spawn('breakglass', ['doctor', ...flags]);
  const exit = once(doctor, 'exit');
  await once(watch.stdout, 'data').finally(() => watch.kill());
  doctor.kill('SIGINT');
  expect(await exit).toEqual([130, null]);
  expect(await activeScratch()).toEqual([]);
});
