import { mockCredentials } from '@backstage/backend-test-utils';
import { startHarness } from '../__testUtils__/harness';

/** As the actions call, and any other plugin that acts for a person. */
const through = (client, person) => async (path, body) => {
  const token = mockCredentials.user.token(`user:default/${person}`, {
    actor: { subject: 'plugin:mcp-actions' },
  });
  return (
    await client.call('POST', path, body, { authorization: `Bearer ${token}` })
  ).json();
};

it('a plugin that acts for a person can ask, which is marked, but cannot approve, review or break the glass', async () => {
  const { owner, admin, backstage } = await startHarness();
  const request = {
    entityRef: 'shop',
    cluster: 'lab',
    namespace: 'shop-prod',
    pod: 'web-1',
    reason: 'Orders fail with a 503',
  };
  const asked = await through(owner, 'owner')('/sessions', {
    ...request,
    via: 'page',
  });
  expect(asked.via).toBe('action');

  const asAdmin = through(admin, 'admin');
  for (const [path, body] of [
    [`/sessions/${asked.id}/approve`, {}],
    [`/sessions/${asked.id}/review`, { verdict: 'ok', note: 'Fine' }],
    ['/sessions', { ...request, breakGlass: true }],
  ])
    await expect(asAdmin(path, body)).rejects.toThrow('No agent or plugin can');
  expect(JSON.stringify(backstage.notify.mock.calls)).not.toContain('glass on');
  expect((await admin.post(`/sessions/${asked.id}/approve`)).state).toBe(
    'approved',
  );
  await expect(admin.ask({ via: 'action' })).rejects.toThrow('via');
});
