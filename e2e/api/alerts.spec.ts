import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { Client, notificationsOf, ownerOf, requestFor } from './Client.ts';
import { shellOf } from './Terminal.ts';

async function listeningWebhook() {
  const hook = { hangs: false, heard: [], chain: new Map(), url: '' };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (hook.hangs) return;
    const signed = 'webhook-signature' in request.headers;
    if (request.url !== '/audit')
      hook.heard.push({ ...JSON.parse(body), signed });
    else if (signed)
      for (const line of body.trimEnd().split('\n'))
        hook.chain.set(JSON.parse(line).seq, JSON.parse(line));
    response.end();
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  hook.url = `http://127.0.0.1:${server.address().port}/`;
  return hook;
}

test('a portal with a webhook, responders and short review clocks', async ({
  newPortal,
  newApp,
}) => {
  test.setTimeout(300_000);
  const hook = await listeningWebhook();
  const breakglass = {
    webhook: { url: hook.url, secret: 'a secret for this test' },
    auditWebhook: {
      url: `${hook.url}audit`,
      secret: 'another secret for this test',
    },
    responderGroups: ['auditors'],
    clocks: { reviewReminder: '2s', reviewEscalation: '4s', drift: '5s' },
  };
  const portal = await newPortal({ config: { glidepath: { breakglass } } });
  const app = await newApp({ portal });
  const { name: namespace, pods } = await app.addNamespace({
    environment: 'prod',
    labels: { 'hangar.io/tier': 'flight' },
  });
  const admin = new Client(app.admin, portal);
  const heardOf = id =>
    hook.heard
      .filter(({ session }) => session?.id === id)
      .map(({ type }) => type)
      .sort();

  await test.step('makes a responder wait for approval even on Ground, and reports the request and the denial', async () => {
    const responder = new Client(
      await signInAccount('auditor', portal),
      portal,
    );
    const { id, state } = await responder.post('/sessions', requestFor(app));
    expect(state).toBe('requested');
    await ownerOf(app).post(`/sessions/${id}/deny`, { note: 'Use the logs' });
    await expect.poll(() => heardOf(id)).toEqual(['deny', 'request']);
    expect(hook.heard).toContainEqual(
      expect.objectContaining({
        note: 'Use the logs',
        link: `${portal.url}/breakglass/sessions/${id}`,
        signed: true,
      }),
    );
  });

  await test.step('sounds the alarm for an attempt that fails, and none on Ground', async () => {
    expect(
      (
        await admin.refusal(
          'POST',
          '/sessions',
          requestFor(app, { breakGlass: true }),
        )
      ).status,
    ).toBe(400);
    expect(
      (
        await admin.refusal(
          'POST',
          '/sessions',
          requestFor(app, { namespace, pod: 'gone', breakGlass: true }),
        )
      ).status,
    ).toBe(404);
    await expect
      .poll(() =>
        hook.heard
          .filter(({ type }) => type === 'alarm')
          .map(({ session }) => session.pod),
      )
      .toEqual(['gone']);
  });

  await test.step('runs a session while the webhook hangs, and loses no alert, even over a crash', async () => {
    hook.hangs = true;
    const { id } = await admin.post(
      '/sessions',
      requestFor(app, { namespace, pod: pods[0], breakGlass: true }),
    );
    await shellOf(admin, id);
    await admin.end(id);
    await expect
      .poll(async () =>
        (await notificationsOf(app.owner, id, portal))
          .map(({ topic }) => topic)
          .sort(),
      )
      .toEqual(['alarm', 'review-reminder']);
    await portal.backend.kill();
    expect(heardOf(id)).toEqual([]);

    hook.hangs = false;
    await portal.backend.start();
    await expect
      .poll(() => heardOf(id), { timeout: 90_000 })
      .toEqual(['alarm', 'review-escalation', 'review-reminder']);
  });

  await test.step("tells of a binding of a debug role that is no session's", async () => {
    const stray =
      'create rolebinding stray --clusterrole=tower-breakglass-debug-live --user=someone';
    await kubectl(stray.split(' '), { namespace });
    const problem = expect.stringContaining(
      `RoleBinding ${namespace}/stray binds`,
    );
    await expect
      .poll(() => hook.heard)
      .toContainEqual(
        expect.objectContaining({
          type: 'drift',
          severity: 'critical',
          cluster: 'lab',
          problems: expect.arrayContaining([problem]),
        }),
      );
    await kubectl(['delete', 'rolebinding', 'stray'], { namespace });
  });

  await test.step('tells of a namespace that is lowered', async () => {
    await kubectl([
      'label',
      '--overwrite',
      'namespace',
      namespace,
      'hangar.io/tier=ground',
    ]);
    await expect
      .poll(() => hook.heard)
      .toContainEqual(
        expect.objectContaining({
          type: 'drift',
          title: 'Namespaces are less protected in cluster lab',
          problems: expect.arrayContaining([
            `Namespace ${namespace} was lowered from Flight to Ground`,
          ]),
        }),
      );
  });

  await test.step('refuses everyone in a locked cluster', async () => {
    await admin.post('/locks', {
      kind: 'cluster',
      target: 'lab',
      reason: 'Being rebuilt',
    });
    expect(
      await ownerOf(app).refusal('POST', '/sessions', requestFor(app)),
    ).toMatchObject({
      code: 'locked',
      message: expect.stringContaining('Being rebuilt'),
    });
  });

  await test.step('has shipped the whole audit chain, in order, through the outage and the crash', async () => {
    const { items } = await admin.get('/audit?limit=200');
    await expect
      .poll(() => [...hook.chain.values()].slice(0, items.length))
      .toEqual(items.toReversed());
  });
});
