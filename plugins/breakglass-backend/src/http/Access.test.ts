import { mockServices } from '@backstage/backend-test-utils';
import { Access } from './Access';

const owner = {
  ref: 'user:default/developer',
  refs: ['group:default/team'],
  outages: {},
};
const outsider = { ref: 'user:default/outsider', refs: [], outages: {} };
const app = { ref: 'component:default/shop', owners: ['group:default/team'] };
const session = {
  id: 'id',
  state: 'active',
  requester: owner.ref,
  entityRef: app.ref,
  extendsTo: 1,
};

function accessDenying(...names) {
  const permissions = mockServices.permissions.mock({
    authorize: async requests =>
      requests.map(({ permission }) => ({
        result: names.includes(permission.name) ? 'DENY' : 'ALLOW',
      })),
  });
  return new Access(
    permissions,
    {
      app: async () => app,
      owners: async () => new Map([[app.ref, app.owners]]),
    },
    { onCall: async () => [] },
  );
}

describe('access', () => {
  it('under an allow-all policy gives an owner their rights and an outsider none', async () => {
    const access = accessDenying();
    expect((await access.app(owner, app.ref, 'request')).app).toBe(app);
    expect(await access.actions(owner, [session])).toEqual(
      new Map([['id', ['attach', 'extend', 'end']]]),
    );
    await expect(access.app(outsider, app.ref, 'request')).rejects.toThrow(
      'Only an owner of shop (team)',
    );
    await expect(access.assert(outsider, 'see', session)).rejects.toThrow(
      'open only to',
    );
    expect(await access.actions(outsider, [session])).toEqual(new Map());
  });

  it('is narrowed by a policy that denies requests, which still lets a session be ended', async () => {
    const access = accessDenying('tower.breakglass.request');
    await expect(access.app(owner, app.ref, 'request')).rejects.toThrow(
      'denies you tower.breakglass.request',
    );
    await expect(access.assert(owner, 'attach', session)).rejects.toThrow(
      'denies you tower.breakglass.request',
    );
    expect(await access.actions(owner, [session])).toEqual(
      new Map([['id', ['end']]]),
    );
  });

  it('hides a session that the policy does not let one read', async () => {
    const access = accessDenying('tower.breakglass.read');
    await expect(access.assert(owner, 'play', session)).rejects.toThrow(
      'denies you tower.breakglass.read',
    );
    expect(await access.actions(owner, [session])).toEqual(new Map());
  });
});
