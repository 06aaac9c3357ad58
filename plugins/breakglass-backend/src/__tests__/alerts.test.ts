import { startHarness, until } from '../__testUtils__/harness';
import { hours, minutes } from '../clock';

const glass = { namespace: 'shop-prod', breakGlass: true };

it('a responder waits for approval even on Ground, and the webhook hears of the request and the denial', async () => {
  const { backend, owner, webhook } = await startHarness();
  const { id, state } = await backend.as('responder').ask();
  expect(state).toBe('requested');
  await owner.post(`/sessions/${id}/deny`, { note: 'Use the logs' });

  await until(() => expect(webhook.alertsOf(id)).toEqual(['deny', 'request']));
  expect(webhook.alerts).toContainEqual(
    expect.objectContaining({
      note: 'Use the logs',
      link: `http://localhost/breakglass/sessions/${id}`,
    }),
  );
});

it('an attempt to break the glass sounds the alarm though it fails, but not on Ground', async () => {
  const { backend, admin, webhook } = await startHarness();
  await expect(admin.ask({ breakGlass: true })).rejects.toMatchObject({
    status: 400,
  });
  await expect(admin.ask({ ...glass, pod: 'gone' })).rejects.toMatchObject({
    status: 404,
  });

  await until(() => expect(webhook.alerts).not.toEqual([]));
  await backend.sweep();
  expect(webhook.alerts).toMatchObject([
    { type: 'alarm', session: { pod: 'gone' } },
  ]);
});

it('a session runs while the webhook hangs, and neither an alert nor an audit event is lost, even over a crash', async () => {
  const { backend, admin, webhook, backstage, clock } = await startHarness();
  await admin.ask().then(({ id }) => admin.post(`/sessions/${id}/cancel`));
  await until(() => expect(webhook.auditChain).not.toEqual([]));

  webhook.hangs = true;
  const { id } = await admin.openShell(glass);
  await admin.end(id);
  const toldToOwner = () =>
    backstage.notify.mock.calls
      .filter(
        ([{ recipients, payload }]) =>
          payload.link === `/breakglass/sessions/${id}` &&
          (recipients.type === 'broadcast' ||
            recipients.entityRef.includes('user:default/owner')),
      )
      .map(([{ payload }]) => payload.topic);
  expect(toldToOwner()).toEqual(['alarm']);
  clock.advance(24 * hours);
  await until(() =>
    expect(new Set(toldToOwner())).toEqual(
      new Set(['alarm', 'review-reminder']),
    ),
  );
  await backend.kill();
  expect(webhook.alertsOf(id)).toEqual([]);

  webhook.hangs = false;
  clock.advance(48 * hours);
  await backend.start();
  await until(() =>
    expect(webhook.alertsOf(id)).toEqual([
      'alarm',
      'review-escalation',
      'review-reminder',
    ]),
  );
  await backend.sweep();
  const { items } = await admin.get('/audit?limit=200');
  expect(items.map(({ type }) => type)).toContain('finish');
  await until(() =>
    expect(webhook.auditChain.slice(0, items.length)).toEqual(
      items.toReversed(),
    ),
  );
});

/** Changes a cluster that the backend has already seen, and answers the alert. */
async function alertAfter(change) {
  const { backend, cluster, clock, webhook } = await startHarness();
  clock.advance(1 * minutes);
  await backend.sweep();
  expect(webhook.alerts).toEqual([]);

  change(cluster);
  clock.advance(1 * minutes);
  await until(() => expect(webhook.alerts).toHaveLength(1));
  return webhook.alerts[0];
}

it("a binding of a debug role that is no session's raises the drift alert", async () => {
  const alert = await alertAfter(cluster =>
    cluster.create({
      kind: 'RoleBinding',
      metadata: { namespace: 'shop-prod', name: 'stray' },
      roleRef: { kind: 'ClusterRole', name: 'tower-breakglass-debug-live' },
      subjects: [{ kind: 'User', name: 'someone' }],
    }),
  );
  expect(alert).toMatchObject({
    type: 'drift',
    severity: 'critical',
    cluster: 'lab',
    problems: [expect.stringContaining('RoleBinding shop-prod/stray binds')],
  });
});

it('a namespace that is lowered raises the drift alert', async () => {
  const alert = await alertAfter(cluster => {
    const { labels } = cluster.get('namespaces', 'shop-prod').metadata;
    labels['hangar.io/tier'] = 'ground';
  });
  expect(alert).toMatchObject({
    type: 'drift',
    title: 'Namespaces are less protected in cluster lab',
    problems: ['Namespace shop-prod was lowered from Flight to Ground'],
  });
});

it('a locked cluster refuses everyone, with the reason', async () => {
  const { admin, owner } = await startHarness();
  await admin.post('/locks', {
    kind: 'cluster',
    target: 'lab',
    reason: 'Being rebuilt',
  });
  await expect(owner.ask()).rejects.toMatchObject({
    code: 'locked',
    message: expect.stringContaining('Being rebuilt'),
  });
});
