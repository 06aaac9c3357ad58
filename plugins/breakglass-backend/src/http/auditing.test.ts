// What reaches the audit trail, through the real plugin.
import { as } from '../__testUtils__/backstage';
import { startPortal } from '../__testUtils__/portal';

let portal;
beforeAll(async () => {
  portal = await startPortal();
});
afterAll(() => portal.stop());

const trail = async query =>
  (await (await portal.call(as('admin'), `GET /audit?${query}`)).json()).items;

it('one person gets 600 calls a minute, and their repeated refusal is one event', async () => {
  const counts = {};
  const call = () => portal.call(as('outsider'), 'GET /report');
  for (let round = 0; round < 14; round++) {
    const answers = await Promise.all(Array.from({ length: 50 }, call));
    for (const { status } of answers)
      counts[status] = (counts[status] ?? 0) + 1;
  }
  expect(counts).toEqual({ 403: 600, 429: 100 });
  expect(await trail('actor=outsider')).toMatchObject([{ type: 'refusal' }]);
  const { error } = await (
    await portal.call(as('outsider'), 'GET /trust')
  ).json();
  expect(error.message).toContain('600 calls to break-glass a minute');
  expect((await portal.call(as('owner'), 'GET /sessions')).status).toBe(200);
});

it('the report is viewed as JSON, and downloaded as CSV', async () => {
  await portal.call(as('auditor'), 'GET /report');
  await portal.call(as('auditor'), 'GET /report?format=csv');
  expect(await trail('actor=auditor')).toMatchObject([
    { type: 'download' },
    { type: 'view' },
  ]);
});

it("Backstage's auditor hears of a refusal as a failure, and of who acted", async () => {
  const id = await portal.seed('requested');
  portal.audited.length = 0;
  for (const name of ['requester', 'owner'])
    await portal.call(as(name), `POST /sessions/${id}/deny`);
  expect(portal.audited).toEqual([
    { eventId: 'session-refusal', status: 'failed', by: as('requester') },
    { eventId: 'session-deny', status: 'succeeded', by: as('owner') },
  ]);
});

it("the trail is filtered by a session's id, or by its start", async () => {
  const ids = ['abcdef01', 'abcdef02'].map(
    start => `${start}-0a00-4000-8000-00000000000f`,
  );
  for (const sessionId of ids)
    await portal.audit.record({ type: 'attach', sessionId });
  for (const asked of [ids[0], 'abcdef01', 'ABCDEF01-0A'])
    expect(await trail(`sessionId=${asked}`)).toMatchObject([
      { sessionId: ids[0] },
    ]);
  expect(
    (await portal.call(as('admin'), 'GET /audit?sessionId=abcdef')).status,
  ).toBe(400);
});
