// The other tests of outages are in the backend's harness. These need the real services' own failures.
import { run } from 'lab';
import { ownerOf, requestFor } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { leftovers, recorded } from '../api/traces.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';

test('a session outlasts the loss of the API server, and is sealed and anchored as the store and the log return', async ({
  app,
  service,
}) => {
  const shell = await openShell(app);
  await shell.startCounting();
  await service('apiserver', 'kill');
  await shell.tells({
    type: 'status',
    connected: false,
    detail: expect.stringContaining('ECONNREFUSED'),
  });
  await service('apiserver', 'start');
  await shell.expectUnbrokenCount();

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
