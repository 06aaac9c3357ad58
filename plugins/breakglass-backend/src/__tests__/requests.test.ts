import { startHarness } from '../__testUtils__/harness';
import { minutes } from '../clock';

const flight = { namespace: 'shop-prod' };

const refused = (call, status, words = '') =>
  expect(call).rejects.toMatchObject({
    status,
    message: expect.stringContaining(words),
  });

/** The status of each call's refusal, or `won`. */
const race = (...calls) =>
  Promise.all(
    calls.map(call =>
      call.then(
        () => 'won',
        ({ status }) => status,
      ),
    ),
  );

it('a Flight request waits, and touches nothing', async () => {
  const { owner, cluster } = await startHarness();
  const { id, ...session } = await owner.ask(flight);
  expect(session).toMatchObject({
    state: 'requested',
    tier: 'flight',
    actions: ['cancel'],
  });
  await refused(owner.start(id), 409, 'waits for approval');
  expect(cluster.writes).toEqual([]);
  expect((await owner.post(`/sessions/${id}/cancel`)).state).toBe('cancelled');
});

it('a session is extended once, and an admin can end it', async () => {
  const { owner, admin } = await startHarness();
  const shell = await owner.openShell();
  const extend = () => owner.post(`/sessions/${shell.id}/extend`);
  const { startedAt, endsAt, actions } = await extend();
  expect(Date.parse(endsAt) - Date.parse(startedAt)).toBe(29 * minutes);
  expect(actions).toEqual(['attach', 'end']);
  await refused(extend(), 409, 'only once');

  expect((await admin.end(shell.id)).endReason).toBe('terminated');
  await shell.closed;
  expect(shell.messages.at(-1)).toEqual({
    type: 'ended',
    reason: 'terminated',
  });
});

it("a glass that is refused as busy cancels nobody's request", async () => {
  const { owner, admin } = await startHarness();
  await admin.ask({ ...flight, breakGlass: true });
  const live = { ...flight, mode: 'live' };
  const { id } = await owner.ask(live);
  await expect(admin.ask({ ...live, breakGlass: true })).rejects.toMatchObject({
    status: 409,
    code: 'busy',
  });
  expect((await owner.session(id)).state).toBe('requested');
});

it('each race has one winner', async () => {
  const { backend, owner, admin, cluster } = await startHarness();
  const requester = backend.as('requester');
  const oneWinner = [409, 'won'];

  expect(
    (await race(requester.ask(flight), requester.ask(flight))).sort(),
  ).toEqual(oneWinner);
  const [contested] = (await requester.get('/sessions')).items;
  const [approved, denied] = await race(
    owner.post(`/sessions/${contested.id}/approve`),
    admin.post(`/sessions/${contested.id}/deny`),
  );
  expect([approved, denied].sort()).toEqual(oneWinner);
  expect((await requester.session(contested.id)).state).toBe(
    approved === 'won' ? 'approved' : 'denied',
  );
  if (approved === 'won')
    await requester.post(`/sessions/${contested.id}/cancel`);

  const { id } = await requester.ask(flight);
  await owner.post(`/sessions/${id}/approve`);
  expect((await race(requester.start(id), requester.start(id))).sort()).toEqual(
    oneWinner,
  );
  await requester.reaches(id, 'active');
  expect(cluster.leftovers).toHaveLength(2);
});

it("a lock ends a person's or an app's sessions, and refuses new ones until it is lifted", async () => {
  const { backend, owner, admin } = await startHarness();
  const teammate = backend.as('requester');
  const shell = await owner.openShell();
  const waiting = await teammate.ask();
  const lock = (kind, target) =>
    admin.post('/locks', { kind, target, reason: 'A stolen laptop' });

  const onUser = await lock('user', 'OWNER');
  await shell.tells({ type: 'ended', reason: 'locked' });
  expect((await teammate.session(waiting.id)).state).toBe('approved');
  const onApp = await lock('app', 'shop');
  expect(await teammate.session(waiting.id)).toMatchObject({
    state: 'cancelled',
    error: { code: 'locked' },
  });
  await owner.reaches(shell.id, 'ended');

  for (const { id } of [onApp, onUser]) {
    await expect(owner.ask()).rejects.toMatchObject({
      status: 403,
      code: 'locked',
      message: expect.stringContaining('A stolen laptop'),
    });
    expect((await admin.call('DELETE', `/locks/${id}`)).status).toBe(204);
  }
  expect((await owner.ask()).state).toBe('approved');
  await refused(lock('user', 'no-such-person'), 404);
});
