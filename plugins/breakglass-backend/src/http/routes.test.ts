// Every route, as every kind of person, in every state, through the real plugin.
import { mockCredentials } from '@backstage/backend-test-utils';
import { sessionStates } from '@tower/plugin-breakglass-common/internal';
import { randomUUID } from 'node:crypto';
import { as, groups } from '../__testUtils__/backstage';
import { startPortal } from '../__testUtils__/portal';

// A route is several dozen calls.
jest.setTimeout(120_000);

const waiting = ['unproved', 'requested', 'approved'];
const over = ['ended', 'failed', 'denied', 'cancelled', 'lapsed'];
const choices = {
  entityRef: 'shop',
  cluster: 'lab',
  namespace: 'shop-prod',
  pod: 'web-1',
};
const request = { ...choices, reason: 'Orders fail with a 503' };

// Route, body, who may, the permission that it needs, the states in which it is timely, and its status then.
const sessionRoutes = [
  [
    'GET ',
    undefined,
    'requester owner admin auditor',
    'read',
    sessionStates,
    200,
  ],
  [
    'GET /events',
    undefined,
    'requester owner admin auditor',
    'read',
    sessionStates,
    200,
  ],
  [
    'GET /recording',
    undefined,
    'requester owner admin auditor',
    'read',
    sessionStates,
    404,
  ],
  ...[
    'manifest',
    'evidence',
    'evidence?manifestOnly=true',
    'transcript',
    'commands',
  ].map(path => [
    `GET /${path}`,
    undefined,
    'requester owner admin auditor',
    'read',
    sessionStates,
    404,
  ]),
  ['POST /quarantine', { reason: 'A password' }, 'admin', 'admin', [], 409],
  ['POST /attest', {}, 'requester', 'request', ['unproved'], 200],
  ['POST /approve', {}, 'owner admin', 'approve', ['requested'], 200],
  ['POST /deny', {}, 'owner admin', 'approve', ['requested'], 200],
  [
    'POST /cancel',
    {},
    'requester admin',
    { requester: 'read', admin: 'terminate' },
    waiting,
    200,
  ],
  ['POST /start', {}, 'requester', 'request', ['approved'], 503],
  ['POST /ticket', {}, 'requester', 'request', ['starting', 'active'], 200],
  ['POST /extend', {}, 'requester', 'request', ['active'], 200],
  [
    'POST /end',
    {},
    'requester admin',
    { requester: 'read', admin: 'terminate' },
    ['starting', 'active'],
    200,
  ],
  [
    'POST /review',
    { verdict: 'ok', note: 'Fine' },
    'owner admin',
    'review',
    over,
    200,
  ],
];
const otherRoutes = [
  [
    'GET /targets?entityRef=shop',
    undefined,
    'requester owner admin responder',
    ['request'],
    200,
  ],
  [
    'POST /preview',
    choices,
    'requester owner admin responder',
    ['request'],
    503,
  ],
  [
    'POST /sessions',
    request,
    'requester owner admin responder',
    ['request'],
    503,
  ],
  [
    'POST /sessions',
    { ...request, breakGlass: true },
    'admin',
    ['request', 'self'],
    503,
  ],
  ['GET /trust', undefined, Object.keys(groups).join(' '), [], 200],
  [
    'POST /search',
    { q: 'psql', commandsOnly: true, limit: 5 },
    Object.keys(groups).join(' '),
    [],
    200,
  ],
  ['GET /audit', undefined, 'admin auditor', ['audit'], 200],
  ['GET /report', undefined, 'admin auditor', ['audit'], 200],
  ['GET /export?quarter=2001-Q1', undefined, 'admin auditor', ['audit'], 404],
  ['GET /locks', undefined, 'admin', ['admin'], 200],
  [
    'POST /locks',
    { kind: 'user', target: 'nobody', reason: 'Testing' },
    'admin',
    ['admin'],
    404,
  ],
  [`DELETE /locks/${randomUUID()}`, undefined, 'admin', ['admin'], 404],
];

let lab;
beforeAll(async () => {
  lab = await startPortal({ limits: { callsPerMinute: 100_000 } });
});
afterAll(() => lab.stop());

const call = (...args) => lab.call(...args);
const seed = (...args) => lab.seed(...args);

describe.each([
  ['an allow-all policy', []],
  [
    'a policy that denies asking, reviewing and locking',
    ['request', 'review', 'admin'],
  ],
  [
    'a policy that denies approving, ending, the glass and auditing',
    ['approve', 'terminate', 'self', 'audit'],
  ],
  ['a policy that denies reading', ['read']],
])('under %s', (_policy, denials) => {
  beforeAll(() => {
    lab.policy.denied = denials;
  });

  it.each(sessionRoutes.map(row => [row[0], row]))(
    "a session's route %s answers each person in each state",
    async (route, [, body, who, needs, timely, status]) => {
      const [got, expected] = [{}, {}];
      for (const state of sessionStates) {
        let id;
        for (const name of Object.keys(groups)) {
          id ??= await seed(state, { glassBroken: route === 'POST /review' });
          const may =
            who.split(' ').includes(name) &&
            !denials.includes(needs[name] ?? needs);
          const answer = timely.includes(state) ? status : 409;
          expected[`${name}, ${state}`] = may ? answer : 403;
          got[`${name}, ${state}`] = (
            await call(as(name), route.replace(' ', ` /sessions/${id}`), body)
          ).status;
          const moved = (await lab.store.get(id)).state !== state;
          expect(moved && !may).toBe(false);
          if (may && route.startsWith('POST')) id = undefined;
        }
      }
      expect(got).toEqual(expected);
    },
  );

  it('the other routes answer each person', async () => {
    for (const [route, body, who, needs, status] of otherRoutes) {
      for (const name of Object.keys(groups)) {
        const may =
          who.split(' ').includes(name) &&
          !needs.some(need => denials.includes(need));
        expect([
          route,
          name,
          (await call(as(name), route, body)).status,
        ]).toEqual([route, name, may ? status : 403]);
      }
    }
  });

  it('the list shows a session to those who may see it', async () => {
    await seed('active');
    const shownTo = [];
    for (const name of Object.keys(groups)) {
      if (
        (await (await call(as(name), 'GET /sessions')).json()).items.length > 0
      )
        shownTo.push(name);
    }
    expect(shownTo).toEqual(
      denials.includes('read')
        ? []
        : ['requester', 'owner', 'admin', 'auditor'],
    );
  });
});

describe('with nothing denied', () => {
  beforeAll(() => {
    lab.policy.denied = [];
  });

  it("a service's token acts on nothing", async () => {
    const id = await seed('requested');
    for (const route of [
      'GET /sessions',
      `GET /sessions/${id}`,
      `POST /sessions/${id}/approve`,
      'GET /locks',
      'GET /trust',
      'POST /search',
    ]) {
      expect((await call(mockCredentials.service.header(), route)).status).toBe(
        403,
      );
    }
  });

  it('a permission backend that is down gives 503, and lets nothing through', async () => {
    const id = await seed('requested');
    lab.authorize.mockRejectedValueOnce(new Error('connection refused'));
    const answer = await call(as('owner'), `POST /sessions/${id}/approve`);
    expect(answer.status).toBe(503);
    expect((await answer.json()).error.message).toContain('connection refused');
    expect(await lab.events(id)).toEqual(['refusal']);
  });

  it('a request that is past its time cannot be approved, even before the sweep has seen it', async () => {
    const id = await seed('requested', { lapsesAt: Date.now() - 1 });
    expect(
      (await call(as('owner'), `POST /sessions/${id}/approve`)).status,
    ).toBe(409);
    expect(await lab.events(id)).toEqual(['lapse', 'refusal']);
  });
});

it('a recording that cannot be played can draw a concern, which says so, and no sign-off', async () => {
  lab.policy.denied = [];
  const id = await seed('ended', { glassBroken: true, bucket: 'recordings' });
  const review = verdict =>
    call(as('owner'), `POST /sessions/${id}/review`, { verdict, note: 'Odd' });
  expect((await (await review('ok')).json()).error.message).toBe(
    'Play the recording before you record a verdict.',
  );
  expect((await review('concern')).status).toBe(200);
  const events = await call(as('owner'), `GET /sessions/${id}/events`);
  expect((await events.json()).items.at(-1)).toMatchObject({
    type: 'review',
    details: { verdict: 'concern', unplayed: true },
  });
});

it('a search takes its words only in a body', async () => {
  expect((await call(as('owner'), 'GET /search?q=psql')).status).toBe(404);
});

it('a locked admin is refused on every route, and sees only their own sessions, with nothing to do', async () => {
  const lock = { id: 'lock', kind: 'user', target: 'user:default/admin' };
  await lab.db('locks').insert({
    ...lock,
    reason: 'Stolen',
    locked_by: 'user:default/other',
    locked_at: 1,
  });
  const answer = async (route, body) =>
    (await call(as('admin'), route, body)).json();

  const id = await seed('active', { bucket: 'recordings' });
  const routes = [
    ...sessionRoutes.map(([route, body]) => [
      route.replace(' ', ` /sessions/${id}`),
      body,
    ]),
    ...otherRoutes.filter(([route]) => route !== 'GET /trust'),
  ];
  const onlySees =
    /^GET \/sessions\/[\w-]+(\/events|\/manifest|\/evidence\?manifestOnly=true)?$/;
  for (const [route, body] of routes)
    expect([route, (await answer(route, body)).error?.code]).toEqual([
      route,
      onlySees.test(route) ? 'not-allowed' : 'locked',
    ]);
  expect((await answer('GET /sessions')).items).toEqual([]);

  const sealed = { versionId: '1', sha256: 'a', bytes: 1 };
  await seed('ended', { requester: lock.target, sealed });
  expect((await answer('GET /sessions')).items).toMatchObject([
    { actions: [] },
  ]);
  await lab.db('locks').delete();
  expect((await answer('GET /sessions')).items).toMatchObject([
    { actions: ['play', 'quarantine'] },
  ]);
});
