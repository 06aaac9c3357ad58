import { webPodSpec } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { isReady, listPods } from '../support/namespace.ts';
import { Client, notificationsOf, ownerOf, requestFor } from './Client.ts';
import { shellOf } from './Terminal.ts';
import { leftovers, marksOnGrant } from './traces.ts';

const flight = { labels: { 'hangar.io/tier': 'flight' } };
const hostile =
  '障害🙂 <script>alert(1)</script>\n=cmd() @channel \u001b]0;title\u0007';

test('a teammate is notified and approves, the requester is told, and the grant names both', async ({
  newApp,
}) => {
  const app = await newApp(flight);
  const [owner, teammate] = [ownerOf(app), new Client(app.teammate)];
  const { environments } = await owner.get(
    `/targets?entityRef=${app.entityRef}`,
  );
  expect(environments[0]).toMatchObject({
    approval: 'portal',
    approvers: { owners: 1 },
  });

  const { id } = await owner.post(
    '/sessions',
    requestFor(app, { reason: hostile, volumeAccess: true }),
  );
  await expect
    .poll(() => notificationsOf(app.teammate, id))
    .toMatchObject([
      {
        title: expect.stringContaining('asks to debug'),
        description: expect.stringContaining(
          '<script>alert(1)</script>\n=cmd() @channel \\u001b]0;title\\u0007',
        ),
      },
    ]);
  expect(
    (await teammate.get('/sessions?can=approve&state=requested')).items,
  ).toMatchObject([{ id, reason: hostile }]);
  expect(await owner.refusal('POST', `/sessions/${id}/approve`)).toMatchObject({
    status: 403,
    message: 'Nobody can approve their own session.',
  });

  expect(
    await teammate.post(`/sessions/${id}/approve`, { note: 'Go ahead' }),
  ).toMatchObject({ state: 'approved', approver: app.teammate.ref });
  await expect
    .poll(() => notificationsOf(app.owner, id))
    .toMatchObject([
      {
        title: expect.stringContaining('approved'),
        description: 'Note: Go ahead',
      },
    ]);
  expect(await leftovers(app.namespace)).toEqual([]);

  const shell = await shellOf(owner, id);
  expect(await marksOnGrant(app, id)).toEqual([
    app.owner.ref,
    app.teammate.ref,
  ]);
  expect(
    await kubectl(['get', 'rolebindings,pods', '--output=json'], {
      namespace: app.namespace,
    }),
  ).not.toContain('障害');
  expect(shell.text).not.toContain('障害');
  await owner.end(id);
  expect((await teammate.recording(id)).length).toBeGreaterThan(0);
  expect(
    (await owner.get(`/sessions/${id}/events`)).items
      .map(({ type }) => type)
      .filter(type => type !== 'anchor'),
  ).toEqual([
    'request',
    'refusal',
    'approve',
    'start',
    'activate',
    'attach',
    'end',
    'seal',
    'finish',
    'download',
  ]);
});

test('two live sessions that end together leave the last ready Flight pod', async ({
  newApp,
}) => {
  // A readiness gate that only the first two pods pass, so no replacement is ever ready.
  const app = await newApp({
    ...flight,
    replicas: 2,
    until: 'created',
    podSpec: {
      ...webPodSpec(),
      readinessGates: [{ conditionType: 'example.com/open' }],
    },
  });
  const { namespace, pods } = app;
  for (const pod of pods) {
    await kubectl(
      [
        'patch',
        'pod',
        pod,
        '--subresource=status',
        '--patch={"status":{"conditions":[{"type":"example.com/open","status":"True"}]}}',
      ],
      { namespace },
    );
  }
  await kubectl(
    ['wait', 'pods', '--all', '--for=condition=Ready', '--timeout=120s'],
    { namespace },
  );

  const clients = [ownerOf(app), new Client(app.teammate)];
  const shells = await Promise.all(
    clients.map(async (client, index) => {
      const { id } = await client.post(
        '/sessions',
        requestFor(app, { mode: 'live', pod: pods[index] }),
      );
      await clients[1 - index].post(`/sessions/${id}/approve`);
      return shellOf(client, id);
    }),
  );
  const ended = await Promise.all(
    shells.map(shell => shell.client.end(shell.id)),
  );
  expect(ended.map(({ podOutcome }) => podOutcome.result).sort()).toEqual([
    'kept',
    'restarted',
  ]);
  const kept = ended.find(({ podOutcome }) => podOutcome.result === 'kept');
  expect(kept.podOutcome.message).toContain('is the last ready pod');
  expect(
    (await listPods(namespace))
      .filter(pod => isReady(pod) && !pod.metadata.deletionTimestamp)
      .map(pod => pod.metadata.name),
  ).toEqual([kept.pod]);
});

test('someone who has left the owning group can no longer approve, start or attach', async ({
  newApp,
}) => {
  const app = await newApp(flight);
  const [owner, teammate, admin] = [app.owner, app.teammate, app.admin].map(
    account => new Client(account),
  );
  const [running, approved, asked] = await Promise.all(
    [owner, teammate, admin].map(
      async client => (await client.post('/sessions', requestFor(app))).id,
    ),
  );
  for (const id of [running, approved])
    await admin.post(`/sessions/${id}/approve`);
  const shell = await shellOf(owner, running);

  await app.emptyTeam();
  for (const [client, path] of [
    [owner, `/sessions/${running}/ticket`],
    [teammate, `/sessions/${approved}/start`],
    [teammate, `/sessions/${asked}/approve`],
  ]) {
    expect(await client.refusal('POST', path), path).toMatchObject({
      status: 403,
      code: 'not-allowed',
    });
  }
  await shell.tells({ type: 'ended', reason: 'access-lost' });
  expect((await owner.reaches(running, 'ended')).endDetail).toContain(
    `Only an owner of ${app.name}`,
  );
});
