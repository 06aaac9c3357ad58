import { expectGone, startHarness, until } from '../__testUtils__/harness';
import { minutes, seconds } from '../clock';

it('a request lapses after half an hour', async () => {
  const { owner, clock, backend } = await startHarness();
  const { id } = await owner.ask({ namespace: 'shop-prod' });

  clock.advance(27 * minutes);
  await backend.sweep();
  expect((await owner.session(id)).state).toBe('requested');
  clock.advance(3 * minutes);
  expect((await owner.reaches(id, 'lapsed')).actions).toEqual([]);
});

it('an approval lapses after ten minutes, and then starts nothing', async () => {
  const { owner, clock, backend } = await startHarness();
  const { id } = await owner.ask();

  clock.advance(7 * minutes);
  await backend.sweep();
  expect((await owner.session(id)).state).toBe('approved');
  clock.advance(3 * minutes);
  await owner.reaches(id, 'lapsed');
  await expect(owner.start(id)).rejects.toMatchObject({
    status: 409,
    message: expect.stringContaining('lapsed'),
  });
});

it('a session runs out on time, unless it was extended', async () => {
  const { owner, clock, backend } = await startHarness({
    settings: { clocks: { session: '5m' } },
  });
  const extended = await owner.openShell({ mode: 'live' });
  await owner.post(`/sessions/${extended.id}/extend`);
  const other = backend.as('requester');
  const plain = await other.openShell({ mode: 'live', pod: 'web-2' });

  clock.advance(3 * minutes);
  expect(await plain.run('echo not yet')).toBe('not yet');
  clock.advance(2 * minutes);
  await plain.tells({ type: 'ended', reason: 'expired' });
  const { endsAt, endedAt } = await other.reaches(plain.id, 'ended');
  expect(Date.parse(endedAt)).toBeGreaterThanOrEqual(Date.parse(endsAt));

  expect(await extended.run('echo still here')).toBe('still here');
  expect((await owner.end(extended.id)).endReason).toBe('ended');
});

it('a quiet socket is pinged, so that a proxy which cuts idle ones does not end the session', async () => {
  const { owner } = await startHarness({
    settings: { clocks: { ping: '1s' } },
  });
  const shell = await owner.openShell();

  // The proxy counts its own ticks, which a busy machine delays as it does the pings.
  let quietTicks = 0;
  let ticks = 0;
  shell.socket.on('ping', () => (quietTicks = 0));
  const proxy = setInterval(() => {
    ticks++;
    if (++quietTicks === 3) shell.socket.terminate();
  }, 1 * seconds);
  await until(() => expect(ticks).toBeGreaterThanOrEqual(3)).finally(() =>
    clearInterval(proxy),
  );

  expect(await shell.run('echo still here')).toBe('still here');
});

it('a session ends, after a warning, when its recording is full', async () => {
  const { owner } = await startHarness({
    settings: { limits: { recordingBytes: 1_000_000 } },
  });
  const shell = await owner.openShell({ mode: 'live' });

  shell.type('yes 0123456789 | head -c 700000\r');
  await shell.tells({ type: 'status', recordingNearlyFull: true });
  // The limit is checked five times a second, so an unchecked flood would pass it by as much as the machine is fast.
  shell.readsTo = shell.offset + 200_000;
  shell.type('yes\r');
  await owner.sees(shell.id, { endReason: 'recording-limit' });
  await shell.readTo(Infinity);
  await shell.tells({ type: 'ended', reason: 'recording-limit' });
  const { recording } = await owner.reaches(shell.id, 'ended');
  expect(recording.bytes).toBeLessThan(2_000_000);
});

it('output does not keep an idle session alive, and a key does', async () => {
  const { owner, clock } = await startHarness();
  const shell = await owner.openShell({ mode: 'live', minutes: 30 });
  shell.type('while sleep 0.1; do echo "tick $((++n))"; done\r');
  await shell.shows('tick 1\n');

  clock.advance(9 * minutes);
  await shell.tells({ type: 'status', idleSecondsLeft: expect.any(Number) });
  const typedAt = clock.now();
  shell.type('x');
  await shell.tells({ type: 'ack', offset: shell.typed.length });

  // The first ten minutes are over, and it is only warned again.
  clock.advance(9 * minutes);
  shell.messages.length = 0;
  await shell.tells({ type: 'status', idleSecondsLeft: expect.any(Number) });
  await shell.showsMore();
  clock.advance(1 * minutes);
  await shell.tells({ type: 'ended', reason: 'idle' });
  const { endedAt } = await owner.reaches(shell.id, 'ended');
  expect(Date.parse(endedAt)).toBeGreaterThanOrEqual(typedAt + 10 * minutes);
  expect(Date.parse(endedAt)).toBeLessThan(typedAt + 12 * minutes);
});

it('a session with no browser ends, and is cleaned up, and a live pod is kept', async () => {
  const { owner, clock, backend, cluster } = await startHarness();
  const copy = await owner.openShell();
  const live = await backend.as('requester').openShell({ mode: 'live' });
  const pid = await live.leaveProcess();

  const leftAt = clock.now();
  for (const shell of [copy, live]) shell.socket.terminate();
  const ended = await clock.advanceUntil(
    Promise.all([copy, live].map(({ id }) => owner.reaches(id, 'ended'))),
    4 * minutes,
  );

  expect(ended).toMatchObject([
    { endReason: 'disconnected', podOutcome: { result: 'deleted' } },
    { endReason: 'disconnected', podOutcome: { result: 'kept' } },
  ]);
  for (const { endedAt } of ended)
    expect(Date.parse(endedAt)).toBeGreaterThanOrEqual(leftAt + 2 * minutes);
  await expectGone(pid);
  expect(cluster.podNames()).toEqual(['web-1', 'web-2']);
  expect(cluster.leftovers).toEqual([]);
});
