import { run } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell, plain, shellOf } from './Terminal.ts';
import { leftovers, recorded } from './traces.ts';

test('with the store down, Start fails with that cause, the cluster is untouched, and the approval is not spent', async ({
  app,
  service,
}) => {
  const owner = ownerOf(app);
  const versions = () =>
    kubectl(
      [
        'get',
        'pods,rolebindings',
        '--output=jsonpath={.items[*].metadata.resourceVersion}',
      ],
      { namespace: app.namespace },
    );
  const before = await versions();
  await service('minio', 'stop');
  const [copy] = await Promise.all(
    [
      [owner, 'copy'],
      [new Client(app.teammate), 'live'],
    ].map(async ([client, mode]) => {
      const { id } = await client.post('/sessions', requestFor(app, { mode }));
      expect(await client.refusal('POST', `/sessions/${id}/start`)).toEqual({
        status: 503,
        code: 'store-unavailable',
        message: expect.stringMatching(/recording store .*ECONNREFUSED/),
      });
      expect(await client.get(`/sessions/${id}`)).toMatchObject({
        state: 'approved',
        error: { code: 'store-unavailable' },
        actions: ['cancel', 'start'],
      });
      return id;
    }),
  );
  expect(await versions()).toBe(before);

  await service('minio', 'start');
  await shellOf(owner, copy);
  expect((await owner.end(copy)).error).toBeUndefined();
});

test('with the store and the log down at the end, the cluster is cleaned at once, and the recording sealed and anchored as they return', async ({
  app,
  service,
}) => {
  const shell = await openShell(app);
  await service('minio', 'kill');
  await service('rekor', 'kill');
  await shell.run('echo during the outage');
  expect((await shell.client.end(shell.id)).recording.sha256).toBeUndefined();
  expect(await leftovers(app.namespace)).toEqual([]);
  const session = () => shell.client.get(`/sessions/${shell.id}`);
  await expect
    .poll(async () => (await session()).delay)
    .toContain('recording store');

  await service('minio', 'start');
  await expect.poll(async () => (await session()).actions).toEqual(['play']);
  expect(
    recorded(await shell.client.recording(shell.id), 'o').equals(shell.bytes),
  ).toBe(true);
  await expect
    .poll(async () => (await session()).recording)
    .toMatchObject({
      anchored: false,
      whyNotAnchored: expect.stringMatching(/Rekor at .*ECONNREFUSED/),
    });

  await service('rekor', 'start');
  await expect
    .poll(async () => (await session()).recording.anchored)
    .toBe(true);
});

test('a million lines come through whole, once and in order, over reloads and the loss of the API server and the backend', async ({
  app,
  service,
}) => {
  test.setTimeout(300_000);
  const lines = 1_000_000;
  const shell = await openShell(app, { mode: 'live' });
  shell.acknowledges = false;
  shell.type(`echo; echo 'FIR'ST; seq ${lines}; echo 'LA'ST\r`);
  // Stopping the acks holds the stream, so that every fault falls in the middle of it.
  async function receive(bytes) {
    const goal = shell.offset + bytes;
    await expect
      .poll(
        () => {
          shell.acknowledge();
          return shell.offset;
        },
        {
          intervals: [10],
          timeout: 90_000,
        },
      )
      .toBeGreaterThan(goal);
    shell.acknowledge();
  }

  for (let reload = 0; reload < 3; reload++) {
    await receive(500_000);
    shell.socket.terminate();
    await shell.connect();
  }

  await receive(500_000);
  await service('apiserver', 'kill');
  await shell.tells({
    type: 'status',
    connected: false,
    detail: expect.stringContaining('ECONNREFUSED'),
  });
  await service('apiserver', 'start');

  await receive(1_000_000);
  await service('backend-1', 'kill');
  await service('backend-1', 'start');
  await shell.connect();
  expect(shell.text).not.toContain('LAST');

  shell.acknowledges = true;
  shell.acknowledge();
  await shell.shows('LAST');
  await shell.client.end(shell.id);

  const expected = `FIRST\n${Array.from({ length: lines }, (_, n) => `${n + 1}\n`).join('')}LAST\n`;
  const output = recorded(await shell.client.recording(shell.id), 'o');
  expect(
    [shell.text, plain(output)].map(text => text.includes(expected)),
  ).toEqual([true, true]);
  expect(output.equals(shell.bytes)).toBe(true);
});

test(
  'an attach that the API server refuses shows its reason, and the session can still be ended',
  { tag: '@full' },
  async ({ app, service }) => {
    const shell = await openShell(app);
    await kubectl(['delete', 'rolebinding', `tower-breakglass-${shell.id}`], {
      namespace: app.namespace,
    });
    await service('backend-1', 'stop');
    expect((await shell.closed).code).toBe(1012);
    await service('backend-1', 'start');
    await shell.connect();
    await shell.tells({
      type: 'status',
      connected: false,
      detail: expect.stringMatching(/refused to attach .*pods\/attach/),
    });
    expect((await shell.client.end(shell.id)).podOutcome).toEqual({
      result: 'kept',
      message: expect.stringContaining('The reaper deletes it'),
    });
  },
);

test(
  "a debug image that cannot be pulled fails the start in the kubelet's words, in both modes",
  { tag: '@full' },
  async ({ app }) => {
    const image = process.env.LAB_DEBUG_IMAGE;
    const images = (...args) =>
      run(['ctr', '--namespace', 'k8s.io', 'images', ...args]);
    await images('rm', image);
    try {
      for (const mode of ['copy', 'live']) {
        const { id } = await ownerOf(app).start(requestFor(app, { mode }));
        expect(
          (await ownerOf(app).reaches(id, 'failed')).error.message,
        ).toMatch(/ErrImagePull|ImagePullBackOff/);
        expect(await leftovers(app.namespace)).toEqual([]);
      }
    } finally {
      await images('tag', '--force', `${image.split('@')[0]}:1`, image);
    }
  },
);

test('no session starts while a policy is weakened', async ({ app }) => {
  const owner = ownerOf(app);
  const setAction = action =>
    kubectl([
      'patch',
      'validatingadmissionpolicybinding',
      'tower-breakglass-debug-container',
      '--type=merge',
      `--patch={"spec":{"validationActions":["${action}"]}}`,
    ]);
  const { id } = await owner.post('/sessions', requestFor(app));
  await setAction('Warn');
  try {
    expect(await owner.refusal('POST', `/sessions/${id}/start`)).toEqual({
      status: 503,
      code: 'policies-differ',
      message: expect.stringContaining(
        'tower-breakglass-debug-container differs at spec.validationActions',
      ),
    });
    expect(await leftovers(app.namespace)).toEqual([]);
  } finally {
    await setAction('Deny');
  }
  await owner.post(`/sessions/${id}/start`);
  await owner.reaches(id, 'active');
  await owner.end(id);
});
