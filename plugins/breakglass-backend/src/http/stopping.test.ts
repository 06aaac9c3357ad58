// Stopping a person or a session, through the real plugin.
import { as, entity } from '../__testUtils__/backstage';
import { startPortal } from '../__testUtils__/portal';
import { Locks } from '../actions/Locks';

let portal;
beforeAll(async () => {
  portal = await startPortal();
});
afterAll(() => portal.stop());
afterEach(async () => {
  jest.restoreAllMocks();
  await portal.db('locks').delete();
});

async function answer(name, route, body?) {
  const response = await portal.call(as(name), route, body);
  return { status: response.status, ...(await response.json()) };
}
const lock = target =>
  answer('admin', 'POST /locks', { kind: 'user', target, reason: 'Stolen' });
const approvedByOwner = () =>
  portal.seed('approved', {
    decision: { approved: true, by: 'user:default/owner', at: '' },
  });

describe('an approval that has not been used', () => {
  it('is void once its giver is locked, and not for a lock on anyone else', async () => {
    const id = await approvedByOwner();
    await lock('auditor');
    expect((await portal.store.get(id)).state).toBe('approved');
    await lock('owner');
    expect(await portal.store.get(id)).toMatchObject({
      state: 'cancelled',
      error: { message: expect.stringContaining('admin locked owner') },
    });
  });

  it('starts no shell once its giver has left the owning group', async () => {
    const id = await approvedByOwner();
    const start = () => answer('requester', `POST /sessions/${id}/start`);
    expect((await start()).error.code).toBe('cluster-unavailable');

    const find = portal.catalog.getEntityByRef.bind(portal.catalog);
    jest
      .spyOn(portal.catalog, 'getEntityByRef')
      .mockImplementation(async ref =>
        ref === 'user:default/owner'
          ? entity('User', 'owner', 'memberOf', 'another-team')
          : find(ref),
      );
    expect((await start()).error.message).toContain('is no longer an owner');
    expect((await portal.store.get(id)).state).toBe('cancelled');
  });
});

describe('a cancelled request', () => {
  const queued = id =>
    portal.db('jobs').whereRaw('payload like ?', [`%${id}%`]);
  async function told(id) {
    while ((await queued(id)).length > 0)
      await new Promise(resolve => setTimeout(resolve, 20));
    return portal.notify.mock.calls
      .filter(([{ payload }]) => payload.link.endsWith(id))
      .map(([{ recipients, payload }]) => [
        recipients.entityRef,
        payload.title,
      ]);
  }

  it.each([
    ['an admin', id => answer('admin', `POST /sessions/${id}/cancel`)],
    ['a lock', () => lock('requester')],
  ])(
    'is told to the requester and the approvers when %s did it',
    async (_who, cancel) => {
      const id = await portal.seed('requested');
      await cancel(id);
      expect(await told(id)).toEqual([
        [
          ['user:default/requester', 'user:default/owner'],
          "admin cancelled requester's request to debug shop in lab/shop-dev",
        ],
      ]);
      expect((await portal.store.get(id)).error.message).toContain('admin');
    },
  );

  it('is not announced when the requester did it', async () => {
    const id = await portal.seed('requested');
    expect(
      await answer('requester', `POST /sessions/${id}/cancel`),
    ).toMatchObject({ state: 'cancelled' });
    expect(await told(id)).toEqual([]);
  });
});

describe.each([
  ['the catalog is', ['catalog']],
  ['the permission backend is', ['policy']],
  ['both are', ['catalog', 'policy']],
])('while %s down', (_what, down) => {
  let decide;
  beforeEach(() => {
    const refused = () => Promise.reject(new Error('connection refused'));
    decide = portal.authorize.getMockImplementation();
    if (down.includes('policy')) portal.authorize.mockImplementation(refused);
    if (down.includes('catalog'))
      for (const call of ['getEntityByRef', 'getEntitiesByRefs', 'getEntities'])
        jest.spyOn(portal.catalog, call).mockImplementation(refused);
  });
  afterEach(() => void portal.authorize.mockImplementation(decide));

  it.each([
    ['active', 'GET ', 'requester admin'],
    ['active', 'POST /ticket', 'requester'],
    ['active', 'POST /end', 'requester admin'],
    ['requested', 'POST /cancel', 'requester admin'],
    ['active', 'POST /extend', ''],
    ['requested', 'POST /approve', ''],
    ['active', 'POST /quarantine', ''],
  ])('a session that is %s takes %s from: %s', async (state, route, who) => {
    const taken = [];
    for (const name of ['requester', 'owner', 'admin', 'auditor', 'outsider']) {
      const id = await portal.seed(state);
      const { status } = await answer(
        name,
        route.replace(' ', ` /sessions/${id}`),
      );
      expect([200, 403, 503]).toContain(status);
      if (status === 200) taken.push(name);
    }
    expect(taken.join(' ')).toBe(who);
  });

  it('an admin can find a session and lock its user, and not lift the lock', async () => {
    const id = await portal.seed('active');
    expect((await answer('admin', 'GET /sessions')).items).toMatchObject([
      { id, actions: ['end'] },
    ]);
    expect((await answer('owner', 'GET /sessions')).status).toBe(503);
    expect((await lock('responder')).status).toBe(201);
    const { id: lockId } = await lock('requester');
    expect((await portal.store.get(id)).endReason).toBe('locked');
    expect((await answer('admin', `DELETE /locks/${lockId}`)).status).toBe(503);
  });
});

it.each([
  ['ECONNREFUSED', 'portal-unavailable'],
  ['57P01', 'portal-unavailable'],
  ['42703', 'internal'],
])("the database's error %s is answered as %s", async (code, answered) => {
  jest
    .spyOn(Locks.prototype, 'whyLocked')
    .mockRejectedValue(Object.assign(new Error('no'), { code }));
  expect((await answer('owner', 'GET /sessions')).error.code).toBe(answered);
});
