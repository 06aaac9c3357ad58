import { createBackendModule } from '@backstage/backend-plugin-api';
import { requestHooksExtensionPoint } from '@tower/plugin-breakglass-node';
import { entity } from '../__testUtils__/backstage';
import { startHarness, until } from '../__testUtils__/harness';
import { minutes } from '../clock';

const flight = { namespace: 'shop-prod' };
const glass = { ...flight, breakGlass: true };
const targets = '/targets?entityRef=shop';
const refusal = (status, code, words) => ({
  status,
  code,
  message: expect.stringContaining(words),
});
const alarmsIn = ({ backstage }) =>
  backstage.notify.mock.calls.filter(
    ([{ payload }]) => payload.topic === 'alarm',
  );

const withHook = hook =>
  startHarness({
    features: [
      createBackendModule({
        pluginId: 'breakglass',
        moduleId: 'test',
        register: env =>
          env.registerInit({
            deps: { hooks: requestHooksExtensionPoint },
            init: async ({ hooks }) =>
              hooks.addHook({ name: 'rules', ...hook }),
          }),
      }),
    ],
  });

describe('glassGroups', () => {
  const settings = { glassGroups: ['user:owner', 'on-call'] };

  it("lets an owner break the glass, with the alarm and the review, and gives no other right of an admin's", async () => {
    const harness = await startHarness({ settings });
    const { owner, backend, cluster } = harness;
    const teammate = backend.as('requester');
    expect((await owner.get(targets)).glass).toEqual({
      webhook: true,
      overrulesHooks: false,
    });
    const { id } = await owner.openShell(glass);
    expect(alarmsIn(harness)).toHaveLength(1);
    const [grant] = cluster.list('rolebindings', 'shop-prod');
    expect(
      grant.metadata.annotations['hangar.io/breakglass-glass-broken'],
    ).toBe('true');
    expect(await owner.end(id)).toMatchObject({
      reviewDue: true,
      actions: expect.not.arrayContaining(['review']),
    });
    expect((await teammate.session(id)).actions).toContain('review');

    const other = await teammate.ask();
    for (const call of [
      () => owner.post(`/sessions/${other.id}/cancel`),
      () => owner.post(`/sessions/${id}/quarantine`, { reason: 'It is mine' }),
      () => owner.get('/locks'),
      () => owner.get('/report'),
    ])
      await expect(call()).rejects.toMatchObject({ status: 403 });
  });

  it('raises no alarm for a member who does not own the app, or for an owner who is no member', async () => {
    const harness = await startHarness({ settings });
    const { backend, owner, cluster } = harness;
    const [responder, teammate] = [
      backend.as('responder'),
      backend.as('requester'),
    ];
    expect((await responder.get(targets)).glass).toBeUndefined();
    await expect(responder.ask(glass)).rejects.toMatchObject(
      refusal(403, 'not-allowed', 'only on an app that you own'),
    );
    await expect(teammate.ask(glass)).rejects.toMatchObject(
      refusal(403, 'not-allowed', 'Only an admin can break'),
    );

    cluster.get('namespaces', 'shop-prod').metadata.annotations = {
      'hangar.io/owner': 'another-team',
    };
    await expect(owner.ask(glass)).rejects.toMatchObject(
      refusal(403, 'not-allowed', 'do not own shop here'),
    );
    expect(alarmsIn(harness)).toEqual([]);
  });

  it("raises no alarm for an owner who names another app's namespace", async () => {
    const harness = await startHarness({ settings });
    harness.cluster.get('namespaces', 'shop-prod').metadata.labels[
      'hangar.io/app'
    ] = 'ledger';
    await expect(harness.owner.ask(glass)).rejects.toMatchObject({
      code: 'not-a-target',
    });
    expect(alarmsIn(harness)).toEqual([]);
  });

  it('does not pass a pin for an owner who is a responder too', async () => {
    const harness = await startHarness({
      settings: { ...settings, responderGroups: ['team'] },
    });
    harness.cluster.get('namespaces', 'shop-prod').metadata.annotations = {
      'hangar.io/owner': 'another-team',
    };
    for (const pod of ['web-1', 'gone'])
      await expect(harness.owner.ask({ ...glass, pod })).rejects.toMatchObject(
        refusal(403, 'not-allowed', 'do not own shop here'),
      );
    expect(alarmsIn(harness)).toEqual([]);
  });

  it('ends the session of someone who has stopped being an owner', async () => {
    const { owner, backstage, clock } = await startHarness({ settings });
    const shell = await owner.openShell(glass);
    backstage.catalog.add(entity('User', 'owner', 'memberOf', 'on-call'));
    clock.advance(1 * minutes);
    await shell.tells({ type: 'ended', reason: 'access-lost' });
    expect((await owner.session(shell.id)).endDetail).toContain(
      'do not own shop',
    );
  });
});

describe('a request hook', () => {
  it('sees each request, and can refuse it or require approval on Ground, but never spare one', async () => {
    const check = jest.fn(async ({ reason, terms }) => {
      const outcome = reason.split(' ')[0];
      terms.volumeAccess = true;
      return { outcome, message: 'The change freeze is on.' };
    });
    const { owner, backend } = await withHook({ check });
    const ask = (outcome, more) =>
      owner.ask({ reason: `${outcome} this request`, ...more });

    await expect(
      ask('refuse', { incidentUrl: 'https://pager.example/1' }),
    ).rejects.toMatchObject(
      refusal(
        403,
        'hook-refused',
        'rules refused the request: The change freeze is on.',
      ),
    );
    expect(check.mock.lastCall[0]).toMatchObject({
      person: 'user:default/owner',
      groups: ['group:default/team'],
      entityRef: 'component:default/shop',
      entity: { metadata: { name: 'shop' } },
      tier: 'ground',
      terms: { mode: 'copy', minutes: 15 },
      incidentUrl: 'https://pager.example/1',
    });
    await expect(ask('approve', flight)).rejects.toMatchObject({
      code: 'hook-unavailable',
    });
    expect(await ask('allow', flight)).toMatchObject({
      state: 'requested',
      volumeAccess: false,
    });

    const { id, state } = await ask('require-approval');
    expect(state).toBe('requested');
    await backend.as('requester').post(`/sessions/${id}/approve`);
    await owner.start(id);
    await owner.attach(id);
    await owner.end(id);
    expect(await owner.manifest(id)).toMatchObject({
      approval: { approver: 'user:default/requester' },
      verdicts: [
        {
          hook: 'rules',
          outcome: 'require-approval',
          message: 'The change freeze is on.',
        },
      ],
    });
  });

  it('makes whoever is on call a responder, and an owner a breaker of the glass, until their session ends', async () => {
    let roles = ['responder', 'glass'];
    const harness = await withHook({ onCall: async () => roles });
    const { backend, owner, clock } = harness;
    const outsider = backend.as('outsider');
    expect(await outsider.get(targets)).toMatchObject({
      environments: [{ needsApproval: true }, {}],
    });
    await expect(outsider.ask(glass)).rejects.toMatchObject({ status: 403 });
    const asked = await outsider.ask();
    expect(asked).toMatchObject({
      state: 'requested',
      verdicts: [{ onCall: roles }],
    });
    const broken = await owner.ask(glass);
    expect(alarmsIn(harness)).toHaveLength(1);

    roles = [];
    await expect(outsider.ask(flight)).rejects.toMatchObject({ status: 403 });
    await owner.post(`/sessions/${asked.id}/approve`);
    for (const [person, { id }] of [
      [outsider, asked],
      [owner, broken],
    ]) {
      await person.start(id);
      await person.attach(id);
    }
    clock.advance(1 * minutes);
    await backend.sweep();
    expect((await outsider.session(asked.id)).state).toBe('active');
    expect((await owner.session(broken.id)).state).toBe('active');
    await expect(outsider.get(targets)).rejects.toMatchObject({ status: 403 });
  });

  it.each([
    [
      'check throws',
      { check: () => Promise.reject(new Error('token=s3cret')) },
      'failed',
    ],
    [
      'check refuses',
      { check: async () => ({ outcome: 'refuse', message: 'No.' }) },
      'refuse',
    ],
    [
      'check refuses all but a glass',
      {
        check: async ({ breakGlass }) => ({
          outcome: breakGlass ? 'allow' : 'refuse',
          message: 'Frozen.',
        }),
      },
      'refuse',
    ],
    ['check answers nothing', { check: async () => {} }, 'failed'],
    [
      'onCall names an unknown role',
      {
        onCall: async () => ['admin'],
        check: async () => ({ outcome: 'refuse', message: 'No.' }),
      },
      'refuse',
    ],
  ])(
    "whose %s stops an owner, and not an admin's glass, even on Ground",
    async (_, hook, outcome) => {
      const harness = await withHook(hook);
      const { owner, admin } = harness;
      expect((await owner.get(targets)).environments).toHaveLength(2);
      for (const person of [owner, admin])
        await expect(person.ask()).rejects.toMatchObject({
          code: expect.stringMatching(/^hook-/),
          message: expect.not.stringContaining('s3cret'),
        });
      expect(await admin.ask({ breakGlass: true })).toMatchObject({
        state: 'approved',
        reviewDue: true,
        verdicts: [{ hook: 'rules', outcome }],
      });
      expect(alarmsIn(harness)).toHaveLength(1);
    },
  );

  it("that hangs is given up on, which stops an owner's glass before its alarm, and not an admin's", async () => {
    const signals = [];
    const harness = await withHook({
      onCall: async () => ['glass'],
      check: (_, { signal }) => new Promise(() => signals.push(signal)),
    });
    const [ofOwner, ofAdmin] = await Promise.allSettled([
      harness.owner.ask(glass),
      harness.admin.openShell(glass),
    ]);
    expect(ofOwner.reason).toMatchObject(
      refusal(503, 'hook-unavailable', 'no answer in 5 seconds'),
    );
    expect(ofAdmin.status).toBe('fulfilled');
    await until(() =>
      expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]),
    );
    expect(alarmsIn(harness)).toHaveLength(1);
  });
});
