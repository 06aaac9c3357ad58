import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addLocation,
  catalogDirectory,
  catalogUrl,
  waitForEntities,
} from 'lab';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { stayingPods } from '../support/namespace.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';
import { leftovers } from './traces.ts';

test("the demo app's environments have their tiers", async () => {
  const developer = new Client(await signInAccount('developer'));
  const { environments } = await developer.get(
    '/targets?entityRef=component:default/shop',
  );
  expect(
    Object.fromEntries(
      environments.map(({ namespace, tier }) => [namespace, tier]),
    ),
  ).toEqual({
    'shop-dev': 'ground',
    'shop-pr-42': 'ground',
    'shop-staging': 'flight',
    'shop-canary': 'flight',
    'shop-prod': 'flight',
  });
});

test('cicd.yaml raises a tier, at the request and again at Start', async ({
  app,
}) => {
  const owner = ownerOf(app);
  const { id, state } = await owner.post('/sessions', requestFor(app));
  expect(state).toBe('approved');

  app.setCicd('environments:\r\n  - name: dev\r\n    tier: Flight\r\n');
  expect(await owner.refusal('POST', `/sessions/${id}/start`)).toMatchObject({
    status: 409,
    code: 'target-changed',
    message: expect.stringContaining('cicd.yaml declares dev Flight'),
  });
  expect(await leftovers(app.namespace)).toEqual([]);
  expect(await owner.post('/sessions', requestFor(app))).toMatchObject({
    state: 'requested',
    tier: 'flight',
    tierEnforcedBy: 'portal',
  });

  const { environments } = await new Client(app.admin).get(
    `/targets?entityRef=${app.entityRef}`,
  );
  expect(environments[0].tierFix).toBe(
    `kubectl label --overwrite namespace ${app.namespace} hangar.io/tier=flight`,
  );
});

test("a request that names no container gets the one that crashes if it asks why, and never a mesh's proxy", async ({
  newApp,
}) => {
  const container = (name: string, ...command: string[]) => ({
    name,
    image: 'lab.invalid/busybox:1',
    command,
  });
  const app = await newApp({
    until: 'created',
    podSpec: {
      containers: [
        container('linkerd-proxy', 'sleep', '600'),
        container('web', 'sleep', '600'),
        container('worker', 'false'),
      ],
    },
  });
  const owner = ownerOf(app);
  await expect
    .poll(() => owner.get(`/targets?entityRef=${app.entityRef}`))
    .toMatchObject({
      environments: [{ pods: [{ lastExit: { container: 'worker' } }] }],
    });
  const containerFor = async (terms = {}) => {
    const session = await owner.post('/sessions', requestFor(app, terms));
    await owner.post(`/sessions/${session.id}/cancel`);
    return session.container;
  };
  expect(await containerFor()).toBe('web');
  expect(await containerFor({ processAccess: true })).toBe('worker');
  expect(await containerFor({ container: 'linkerd-proxy' })).toBe(
    'linkerd-proxy',
  );
});

test('Start refuses a pod whose image has changed, and a replacement that has another', async ({
  app,
}) => {
  const owner = ownerOf(app);
  const { namespace } = app;
  const startAfter = async change => {
    const { id } = await owner.post('/sessions', requestFor(app));
    await kubectl(change, { namespace });
    await expect.poll(() => stayingPods(namespace)).toHaveLength(1);
    const refusal = await owner.refusal('POST', `/sessions/${id}/start`);
    expect(refusal.code).toBe('target-changed');
    expect((await owner.get(`/sessions/${id}`)).state).toBe('cancelled');
    return refusal.message;
  };
  expect(
    await startAfter([
      'set',
      'image',
      `pod/${app.pod}`,
      'web=lab.invalid/busybox:1',
    ]),
  ).toContain('has changed from');
  expect(await startAfter(['delete', 'pod', app.pod])).toContain(
    'has another image',
  );
});

test('a pinned owner outranks the catalog', async ({ newApp }) => {
  const app = await newApp({
    annotations: { 'hangar.io/owner': 'another-team' },
    until: 'created',
  });
  expect(
    await ownerOf(app).refusal('POST', '/sessions', requestFor(app)),
  ).toMatchObject({
    status: 403,
    message: expect.stringContaining('pins its owner to another-team'),
  });
  await kubectl([
    'annotate',
    '--overwrite',
    'namespace',
    app.namespace,
    `hangar.io/owner=TEAM-${app.name}`,
  ]);
  expect((await ownerOf(app).post('/sessions', requestFor(app))).state).toBe(
    'approved',
  );
});

test("in a shared namespace an owner reaches only their component's pods", async ({
  newApp,
}) => {
  const app = await newApp({
    annotations: { 'hangar.io/shared': 'true' },
    replicas: 2,
    until: 'created',
  });
  const [ours, theirs] = app.pods;
  await kubectl(
    [
      'label',
      '--overwrite',
      'pod',
      ours,
      `backstage.io/kubernetes-id=${app.name}`,
    ],
    { namespace: app.namespace },
  );
  await kubectl(
    [
      'label',
      '--overwrite',
      'pod',
      theirs,
      'backstage.io/kubernetes-id=neighbour',
    ],
    { namespace: app.namespace },
  );

  const owner = ownerOf(app);
  const { environments } = await owner.get(
    `/targets?entityRef=${app.entityRef}`,
  );
  expect(
    environments.flatMap(({ pods }) => pods.map(({ name }) => name)),
  ).toEqual([ours]);
  expect(
    await owner.refusal('POST', '/sessions', requestFor(app, { pod: theirs })),
  ).toMatchObject({ status: 403, code: 'not-a-target' });
  expect(
    (await owner.post('/sessions', requestFor(app, { pod: ours }))).state,
  ).toBe('approved');
});

test("a component outside the catalog's default namespace gets the namespace that names it", async ({
  app,
}) => {
  const entityRef = `component:retail/${app.name}`;
  const entity = {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'Component',
    metadata: { name: app.name, namespace: 'retail' },
    spec: {
      type: 'service',
      lifecycle: 'production',
      owner: app.groupRef.toUpperCase(),
    },
  };
  writeFileSync(
    join(catalogDirectory, app.name, 'retail.yaml'),
    JSON.stringify(entity),
  );
  const remove = await addLocation(
    app.portal.url,
    `${catalogUrl}/${app.name}/retail.yaml`,
  );
  try {
    await waitForEntities(app.portal.url, [entityRef, app.groupRef]);
    const owner = ownerOf(app);
    expect(
      (await owner.refusal('POST', '/sessions', requestFor(app, { entityRef })))
        .code,
    ).toBe('not-a-target');
    await kubectl([
      'annotate',
      'namespace',
      app.namespace,
      `hangar.io/entity=${entityRef}`,
    ]);
    expect(
      (await owner.refusal('POST', '/sessions', requestFor(app))).code,
    ).toBe('not-a-target');
    const shell = await openShell(app, { entityRef });
    expect((await owner.end(shell.id)).entityRef).toBe(entityRef);
  } finally {
    await remove();
  }
});
