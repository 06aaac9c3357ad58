import { randomUUID } from 'node:crypto';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';

test('an outsider gets 403 from every route, and sees no session', async ({
  app,
}) => {
  const outsider = new Client(await signInAccount('outsider'));
  const { id } = await ownerOf(app).post('/sessions', requestFor(app));
  const { reason: _, ...choices } = requestFor(app);
  for (const [method, path, body] of [
    ['GET', `/targets?entityRef=${app.entityRef}`],
    ['POST', '/preview', choices],
    ['POST', '/sessions', requestFor(app)],
    ['GET', `/sessions/${id}`],
    ['GET', `/sessions/${id}/recording`],
    ...['start', 'cancel', 'extend', 'end', 'ticket'].map(verb => [
      'POST',
      `/sessions/${id}/${verb}`,
    ]),
  ]) {
    expect(await outsider.refusal(method, path, body), path).toMatchObject({
      status: 403,
      code: 'not-allowed',
    });
  }
  const listed = async client =>
    (await client.get(`/sessions?entityRef=${app.entityRef}`)).items.map(
      session => session.id,
    );
  expect(await listed(outsider)).toEqual([]);
  expect(await listed(new Client(app.teammate))).toEqual([id]);
  expect(
    (await new Client({ token: 'forged' }).refusal('GET', '/sessions')).status,
  ).toBe(401);
});

test("an owner cannot reach into another app's namespace", async ({ app }) => {
  const [{ metadata }] = await listPods('ledger-prod');
  expect(
    await ownerOf(app).refusal(
      'POST',
      '/sessions',
      requestFor(app, { namespace: 'ledger-prod', pod: metadata.name }),
    ),
  ).toEqual({
    status: 403,
    code: 'not-a-target',
    message: `Namespace ledger-prod does not belong to ${app.name}.`,
  });
});

test('malformed input gets an answer that names the field', async ({ app }) => {
  const owner = ownerOf(app);
  for (const [field, wrong] of [
    ['tier', { tier: 'ground' }],
    ['reason', { reason: undefined }],
    ['reason', { reason: 'short' }],
    ['minutes', { minutes: '15' }],
    ['mode', { mode: 'exec' }],
    ['namespace', { namespace: '../kube-system' }],
    ['processAccess', { processAccess: 'yes' }],
    ['incidentUrl', { incidentUrl: 'file:///etc/passwd' }],
    ['entityRef', { entityRef: 'a:b:c/' }],
  ]) {
    expect(
      await owner.refusal('POST', '/sessions', requestFor(app, wrong)),
    ).toEqual({
      status: 400,
      code: 'malformed',
      message: expect.stringMatching(`^${field}: `),
    });
  }
  for (const [status, words, ...call] of [
    [400, 'body: must be a JSON object', 'POST', '/sessions', '{"reason":'],
    [400, 'body: ', 'POST', '/sessions', '[]'],
    [
      413,
      'at most 32768 bytes',
      'POST',
      '/sessions',
      requestFor(app, { reason: 'x'.repeat(40_000) }),
    ],
    [400, 'entityRef: is required', 'GET', '/targets'],
    [400, 'limit: a page has at most 200', 'GET', '/sessions?limit=201'],
    [400, 'state.0: ', 'GET', '/sessions?state=open'],
    [400, 'cursor: ', 'GET', '/sessions?cursor=x'],
    [404, 'an id is a UUID', 'GET', '/sessions/%00'],
    [404, 'There is no such session', 'GET', `/sessions/${randomUUID()}`],
    [
      404,
      'no cluster named "mars"',
      'POST',
      '/sessions',
      requestFor(app, { cluster: 'mars' }),
    ],
    [
      404,
      'has no container db. It has: web',
      'POST',
      '/sessions',
      requestFor(app, { container: 'db' }),
    ],
    [
      409,
      'no egress profile named internet',
      'POST',
      '/sessions',
      requestFor(app, { network: 'internet' }),
    ],
  ]) {
    expect(await owner.refusal(...call)).toMatchObject({
      status,
      message: expect.stringContaining(words),
    });
  }
});

test('a person has one open session, a pod one live session, and only the requester attaches', async ({
  app,
}) => {
  const shell = await openShell(app, { mode: 'live', volumeAccess: true });
  const [teammate, admin] = [new Client(app.teammate), new Client(app.admin)];
  expect(
    await shell.client.refusal('POST', '/sessions', requestFor(app)),
  ).toMatchObject({
    status: 409,
    code: 'busy',
    message: `You already have an open session in ${app.namespace}. End it first.`,
  });
  expect(
    await teammate.refusal(
      'POST',
      '/sessions',
      requestFor(app, { mode: 'live' }),
    ),
  ).toMatchObject({
    status: 409,
    message: expect.stringContaining('already has a live session'),
  });
  for (const other of [teammate, admin]) {
    expect(
      await other.refusal('POST', `/sessions/${shell.id}/ticket`),
    ).toMatchObject({
      status: 403,
      message: expect.stringContaining('Only the requester'),
    });
  }

  await shell.client.end(shell.id);
  expect(
    await teammate.refusal('GET', `/sessions/${shell.id}/recording`),
  ).toMatchObject({
    status: 403,
    message: expect.stringContaining('was sensitive'),
  });
  expect((await admin.recording(shell.id)).length).toBeGreaterThan(0);
});

test('the sixty-first request in a minute is told to wait', async ({ app }) => {
  const statuses = await Promise.all(
    Array.from(
      { length: 61 },
      async () => (await ownerOf(app).refusal('POST', '/sessions', {})).status,
    ),
  );
  expect(statuses.filter(status => status !== 400)).toEqual([429]);
  expect(
    (await new Client(app.teammate).post('/sessions', requestFor(app))).state,
  ).toBe('approved');
});
