import { expectNothingLeft, startHarness } from '../__testUtils__/harness';
import { minutes } from '../clock';

async function endAndIndex({ client, id }) {
  await client.end(id);
  await client.sees(id, {
    recording: { anchored: true, indexed: expect.any(String) },
  });
}

const found = async (client, q) =>
  (await client.post('/search', { q })).items
    .filter(({ kind }) => kind === 'program' || kind === 'destination')
    .map(({ kind, text }) => `${kind}: ${text}`);

it('each program is on record once and in order, over a crash and over many segments and pages', async () => {
  const harness = await startHarness();
  const { owner, backend, clock } = harness;
  const shell = await owner.openShell();
  const padding = '$(printf %04000d 0)';
  shell.type(
    `for n in {1..150}; do /bin/true $n ${padding}; echo "ran $n"; [ $n = 99 ] && read; done\r`,
  );
  await shell.shows('ran 20\n');
  await backend.kill();
  clock.advance(1.1 * minutes);
  await backend.start();
  await shell.connect();
  shell.type('\r');
  await shell.shows('ran 150\n');
  await endAndIndex(shell);

  const events = [];
  for (let query = ''; query !== undefined;) {
    const { items, nextCursor } = await owner.get(
      `/sessions/${shell.id}/activity?limit=40${query}`,
    );
    events.push(...items);
    query = nextCursor && `&cursor=${nextCursor}`;
  }
  expect(
    events
      .filter(({ argv }) => argv?.[0] === '/bin/true')
      .map(({ argv }) => argv[1]),
  ).toEqual(Array.from({ length: 150 }, (_, n) => `${n + 1}`));
  const { activity, recording } = await shell.client.manifest(shell.id);
  expect(activity).toEqual({ recorded: true, events: events.length });
  expect(recording.segments.length).toBeGreaterThan(2);
  await expectNothingLeft(harness);
});

it('a reviewer gets a summary, and search finds programs and destinations', async () => {
  const { owner, admin, backend } = await startHarness();
  const shell = await owner.openShell({ destinations: ['127.0.0.1:1'] });
  await shell.run(
    'expr un$((6*7))seen >/dev/null; expr 1; : >/etc/new; : </dev/tcp/127.0.0.1/1; : </dev/tcp/127.0.0.1/$((1+1))',
  );
  const summary = client =>
    client.get(`/sessions/${shell.id}/activity/summary`);
  await expect(summary(owner)).rejects.toMatchObject({ status: 409 });
  await endAndIndex(shell);

  const { programs, destinations, asApp, refusals } = await summary(admin);
  expect(programs.items).toContainEqual({
    text: 'expr',
    count: 2,
    seconds: expect.any(Number),
  });
  expect(
    [destinations, asApp].map(({ items }) => items.map(({ text }) => text)),
  ).toEqual([['127.0.0.1:1'], []]);
  expect(refusals.items.map(({ text }) => text)).toEqual([
    'create /etc/new',
    'connect to 127.0.0.1:2',
  ]);
  await expect(summary(backend.as('outsider'))).rejects.toMatchObject({
    status: 403,
  });
  expect(await owner.events(shell.id)).toContainEqual(
    expect.objectContaining({
      actor: 'user:default/admin',
      details: expect.objectContaining({ part: 'activity' }),
    }),
  );

  expect(await found(admin, 'un42seen')).toEqual(['program: expr un42seen']);
  expect(await found(admin, '127.0.0.1:2')).toEqual([
    'destination: 127.0.0.1:2',
  ]);
});

it("a sensitive session's arguments are in no index, and a quarantine closes its activity", async () => {
  const { owner, admin, backend } = await startHarness();
  const shell = await owner.openShell({ volumeAccess: true });
  await shell.run('expr un$((6*7))seen >/dev/null');
  await endAndIndex(shell);
  expect(await found(owner, 'expr')).toEqual(['program: expr']);
  expect(await found(owner, 'un42seen')).toEqual([]);

  const activity = client => client.get(`/sessions/${shell.id}/activity`);
  expect(JSON.stringify(await activity(owner))).toContain('un42seen');
  await expect(activity(backend.as('requester'))).rejects.toMatchObject({
    status: 403,
  });
  await admin.post(`/sessions/${shell.id}/quarantine`, {
    reason: 'It shows a password',
  });
  await expect(activity(owner)).rejects.toMatchObject({ status: 403 });
});

it('a session is warned before its limit of events, and ends there', async () => {
  const { owner } = await startHarness({
    settings: { limits: { activityEvents: 100 } },
  });
  const shell = await owner.openShell();
  await shell.run('for n in {1..80}; do /bin/true; done');
  await shell.tells({ type: 'status', activityNearlyFull: true });
  shell.type('while :; do /bin/true; done\r');
  expect((await owner.reaches(shell.id, 'ended')).endReason).toBe(
    'activity-limit',
  );
  expect((await shell.client.manifest(shell.id)).activity.events).toBe(100);
});

describe('on a node with no seccomp listener', () => {
  it('a held copy starts, and the session and its manifest say that activity is not recorded', async () => {
    const harness = await startHarness();
    harness.cluster.nodeLacks = 'listener';
    const shell = await harness.owner.openShell();
    const why = expect.stringContaining('it offers no seccomp listener');
    await harness.owner.sees(shell.id, { whyNoActivity: why });
    await endAndIndex(shell);
    expect((await shell.client.manifest(shell.id)).activity).toEqual({
      recorded: false,
      whyNot: why,
      events: 0,
    });
    await expectNothingLeft(harness);
  });

  it('Start refuses what the node cannot enforce, and names what would work', async () => {
    const { owner, cluster } = await startHarness();
    cluster.nodeLacks = 'listener';
    for (const [terms, advice] of [
      [{ mode: 'live' }, 'Ask for a held copy with no process access'],
      [{ destinations: ['db:5432'] }, 'a network in place of destinations'],
    ]) {
      const { id } = await owner.ask(terms);
      await owner.start(id);
      expect((await owner.reaches(id, 'failed')).error).toMatchObject({
        code: 'target-unusable',
        message: expect.stringContaining(advice),
      });
      expect(cluster.leftovers).toEqual([]);
    }
  });
});
