import { webPodSpec } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { apply, kubectl } from '../support/kubectl.ts';
import { ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';
import { leftovers } from './traces.ts';

async function failedStart(app, choices = {}) {
  const { id } = await ownerOf(app).start(requestFor(app, choices));
  const session = await ownerOf(app).reaches(id, 'failed');
  expect(await leftovers(app.namespace)).toEqual([]);
  return session;
}

test("a full quota fails the start in the cluster's words", async ({ app }) => {
  const { namespace } = app;
  await apply(
    [
      {
        apiVersion: 'v1',
        kind: 'ResourceQuota',
        metadata: { name: 'one-pod' },
        spec: { hard: { pods: '1' } },
      },
    ],
    { namespace },
  );
  await kubectl(
    ['wait', 'resourcequota/one-pod', '--for=jsonpath={.status.used.pods}=1'],
    { namespace },
  );
  expect((await failedStart(app)).error).toEqual({
    code: 'cluster-refused',
    message: expect.stringContaining('exceeded quota: one-pod'),
  });
});

test(
  "a copy that no node takes fails in the scheduler's words",
  { tag: '@full' },
  async ({ newApp }) => {
    const app = await newApp({
      podSpec: { ...webPodSpec(), nodeSelector: { 'example.com/gpu': 'true' } },
      until: 'created',
    });
    expect(await failedStart(app)).toMatchObject({
      error: { message: expect.stringContaining('0/1 nodes are available') },
      podOutcome: { result: 'deleted' },
    });
  },
);

test(
  "a copy whose Secret has gone fails in the kubelet's words",
  { tag: '@full' },
  async ({ app }) => {
    await kubectl(['delete', 'secret', 'web'], { namespace: app.namespace });
    expect(
      (await failedStart(app, { volumeAccess: true })).error.message,
    ).toContain('secret "web" not found');
  },
);

test('a session ends with the reason, and is sealed, when its pod is evicted', async ({
  app,
}) => {
  const shell = await openShell(app, { mode: 'live' });
  const eviction = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name: app.pod },
  };
  await kubectl(
    [
      'create',
      '--raw',
      `/api/v1/namespaces/${app.namespace}/pods/${app.pod}/eviction`,
      '--filename=-',
    ],
    { input: JSON.stringify(eviction) },
  );
  await shell.tells({ type: 'ended', reason: 'pod-gone' });
  expect(
    (await shell.client.reaches(shell.id, 'ended')).recording.sha256,
  ).toBeDefined();
  expect(await leftovers(app.namespace)).toEqual([]);
});

test("a session ends with the reason, and is sealed, when the app's container restarts", async ({
  app,
}) => {
  const shell = await openShell(app, {
    mode: 'live',
    processAccess: true,
    processControl: true,
  });
  shell.type('kill 1\r');
  await shell.tells({ type: 'ended', reason: 'container-restarted' });
  expect(await shell.client.reaches(shell.id, 'ended')).toMatchObject({
    endDetail: expect.stringContaining('Container web stopped'),
    recording: { sha256: expect.any(String) },
  });
});

test('End during the start leaves nothing', async ({ app }) => {
  const { id } = await ownerOf(app).start(requestFor(app));
  await ownerOf(app).end(id);
  expect(await leftovers(app.namespace)).toEqual([]);
});
