import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  BUSYBOX_IMAGE,
  IDENTITY,
  identityTokenFile,
  inCheckout,
  run,
} from 'lab';
import { allowAll, labCluster, refusedBy } from './policies/cluster.ts';
import { objects } from './policies/objects.ts';
import { expect, test } from './support/fixtures.ts';
import { tryKubectl } from './support/kubectl.ts';
import { createNamespace, emptyNamespacesOf } from './support/namespace.ts';

const titlesIn = ({ specs, suites = [] }) => [
  ...specs.map(({ file, title }) => `e2e/${file}: ${title}`),
  ...suites.flatMap(titlesIn),
];

async function playwrightTests(files) {
  const listing = await run(
    [
      ...[inCheckout('node_modules/.bin/playwright'), 'test', '--config=e2e'],
      ...files,
      ...['--list', '--no-deps', '--grep-invert=@full', '--reporter=json'],
    ],
    // Otherwise the list would go where this run's own report goes.
    { env: { ...process.env, PLAYWRIGHT_JSON_OUTPUT_FILE: undefined } },
  );
  return JSON.parse(listing).suites.flatMap(titlesIn);
}

/** Jest cannot list tests without running them. None of its tests is full-only. */
function jestTests(file) {
  const source = readFileSync(inCheckout(file), 'utf8');
  return [...source.matchAll(/^ *it\(\s*(['"])(.+?)\1,/gm)].map(
    ([, , title]) => `${file}: ${title}`,
  );
}

test('each threat names tests, and each of them is in the default run', async () => {
  const page = readFileSync(
    inCheckout('docs/contributing/threat-tests.md'),
    'utf8',
  );
  const [, ...threats] = page.replaceAll('`', '').split(/^- /m);
  expect(threats.length).toBeGreaterThan(0);
  const testsOf = threat => threat.trim().split('\n  - ').slice(1);
  expect(threats.filter(threat => testsOf(threat).length === 0)).toEqual([]);

  const named = threats.flatMap(testsOf);
  const files = [...new Set(named.map(line => line.split(':')[0]))];
  const existing = [
    ...(await playwrightTests(files.filter(file => file.endsWith('.spec.ts')))),
    ...files.filter(file => file.endsWith('.test.ts')).flatMap(jestTests),
  ];
  expect(named.filter(line => !existing.includes(line))).toEqual([]);
});

test.describe("on the lab's node", () => {
  let app;
  test.beforeEach(() => (app = `threats-${randomUUID().slice(0, 8)}`));
  test.afterEach(() => emptyNamespacesOf(app));

  test('someone whom RBAC allows everything cannot kubectl exec, attach or debug on Flight, and can exec and debug on Ground', async () => {
    const podSpec = {
      terminationGracePeriodSeconds: 0,
      containers: [
        { name: 'web', image: BUSYBOX_IMAGE, command: ['sleep', '600'] },
      ],
    };
    const cluster = await labCluster();
    const [ground, flight] = await Promise.all(
      ['ground', 'flight'].map(async tier => {
        const { name: namespace } = await createNamespace(app, {
          environment: tier,
          labels: { 'hangar.io/tier': tier },
          bare: true,
          podSpec,
        });
        await allowAll(cluster, namespace, app);
        return args => tryKubectl([`--as=${app}`, ...args], { namespace });
      }),
    );
    const exec = ['exec', 'web', '--', 'true'];
    const debug = ['debug', 'web', `--image=${BUSYBOX_IMAGE}`, '--', 'true'];
    for (const args of [exec, debug, ['attach', 'web']])
      await expect
        .poll(async () => (await flight(args)).stderr)
        .toMatch(refusedBy('no-exec', 'closed on Flight'));
    for (const args of [exec, debug])
      await expect.poll(() => ground(args)).toMatchObject({ ok: true });
  });

  test("the portal's own token can bind a debug role, and neither edit nor cluster-admin", async () => {
    const { name: namespace } = await createNamespace(app, { replicas: 0 });
    const cluster = await labCluster();
    const grant = objects.buildGrant({
      sessionId: randomUUID(),
      namespace,
      mode: 'live',
      identity: { kind: 'ServiceAccount', ...IDENTITY },
      requester: 'user:default/developer',
      ttlMinutes: 30,
    });
    const binding = name =>
      cluster.send(
        objects.dryRun({
          method: 'POST',
          path: objects.bindingsPath(namespace),
          body: { ...grant, roleRef: { ...grant.roleRef, name } },
        }),
        readFileSync(identityTokenFile, 'utf8'),
      );
    expect((await binding(grant.roleRef.name)).status).toBe(201);
    for (const role of ['edit', 'cluster-admin'])
      expect((await binding(role)).message).toContain('not currently held');
  });
});
