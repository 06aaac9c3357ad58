import {
  databaseKinds,
  describeOnPostgres,
  expectGone,
  expectNothingLeft,
  expectWholeRecording,
  startHarness,
  Terminal,
  until,
} from '../__testUtils__/harness';
import { minutes, seconds } from '../clock';

it.each(databaseKinds)(
  'on %s, a restarted backend finishes the start, the session and the end that the old one left',
  async database => {
    const harness = await startHarness({ database });
    const { backend, owner, clock } = harness;
    async function crash() {
      await backend.kill();
      clock.advance(1.1 * minutes);
      await backend.start();
    }

    const { id } = await owner.ask();
    expect((await owner.start(id)).state).toBe('starting');
    await crash();
    const shell = await owner.attach(id);

    // Typed ahead, so it is journaled and echoed but not yet run when the backend dies.
    const pid = await shell.leaveProcess();
    shell.type(
      `count=0; echo 'BU'SY; while [ -e /proc/${pid} ]; do sleep 0.05; done\r`,
    );
    await shell.shows('BUSY');
    shell.type('count=$((count + 1)) # ahead\r');
    await shell.shows('# ahead');
    await crash();
    await shell.connect();
    process.kill(pid);
    expect(await shell.run('echo $count')).toBe('1');

    await owner.post(`/sessions/${id}/end`);
    await crash();
    expect(await owner.reaches(id, 'ended')).toMatchObject({
      endReason: 'ended',
      recording: { sha256: expect.any(String) },
    });
    await expectWholeRecording(shell);
    await expectNothingLeft(harness);
  },
);

async function stop({ backend }, shell) {
  await backend.stop();
  // Which tells the browser to reconnect.
  expect(await shell.closed).toBe(1012);
  return () => backend.start();
}

/** Each answers how the backend comes back. */
const faults = {
  'is stopped': stop,
  'is killed': async ({ backend, clock }) => {
    await backend.kill();
    clock.advance(15 * seconds);
    return () => backend.start();
  },
  // PostgreSQL waits ten real seconds before it rolls the transaction back.
  "is frozen while it holds the session's row": async (
    { backend, owner, clock },
    { id },
  ) => {
    const frozen = backend.freezeBefore('insert', 'audit_events', id, 'extend');
    owner.post(`/sessions/${id}/extend`).catch(() => {});
    await frozen;
    clock.advance(15 * seconds);
    return () => backend.thaw();
  },
};

describeOnPostgres('with two backends', () => {
  async function startBoth() {
    const harness = await startHarness({ database: 'PostgreSQL' });
    const second = await harness.addBackend();
    return { ...harness, elsewhere: second.as('owner') };
  }

  it('a second tab replaces the first, also from the other backend', async () => {
    const { owner, elsewhere } = await startBoth();
    const first = await owner.openShell();

    const second = await new Terminal(elsewhere, first.id).connect();
    expect(await first.closed).toBe(4001);
    await first.connect();
    expect(await second.closed).toBe(4001);
    expect(await first.run('echo back again')).toBe('back again');
  });

  it('killing the one that has a session in mid-stream costs a pause: the same shell, and each byte once', async () => {
    const { backend, owner, elsewhere } = await startBoth();
    const shell = await owner.openShell();
    await shell.run('kept=yes');
    await shell.startCounting();

    await backend.kill();
    expect(await shell.closed).toBe(1006);
    await shell.connect(elsewhere);
    await shell.expectUnbrokenCount();
    expect(await shell.run('echo $kept')).toBe('yes');

    await elsewhere.end(shell.id);
    await shell.closed;
    const { output } = await elsewhere.recording(shell.id);
    expect(output.equals(shell.bytes)).toBe(true);
  });

  it('one takes over from a frozen one, which then changes nothing', async () => {
    const { backend, owner, elsewhere } = await startBoth();
    const before = await owner.openShell({ mode: 'live' });
    await before.run('kept=yes');

    backend.freeze();
    before.type('echo sent to the frozen backend\r');
    const shownBefore = before.offset;
    const after = await elsewhere.attach(before.id);
    expect(await after.run('echo $kept')).toBe('yes');

    backend.thaw();
    await before.closed;
    expect(before.offset).toBe(shownBefore);
    expect(await after.run('echo after the thaw')).toBe('after the thaw');
    expect(after.messages.filter(each => each.connected === false)).toEqual([]);
    await elsewhere.end(after.id);
    await after.closed;
    const { output, input } = await elsewhere.recording(after.id);
    expect(output.equals(after.bytes)).toBe(true);
    expect(`${input}${output}`).not.toContain('sent to the frozen backend');
  });

  it.each(Object.keys(faults))(
    'one carries on, with no browser to ask it, from one that %s',
    async fault => {
      const harness = await startBoth();
      const { owner, elsewhere } = harness;
      const shell = await owner.openShell({ mode: 'live', restart: false });
      const pid = await shell.leaveProcess();
      await shell.startCounting();

      const comeBack = await faults[fault](harness, shell);
      await until(async () =>
        expect(
          (await elsewhere.events(shell.id)).filter(
            ({ type }) => type === 'takeover',
          ),
        ).toMatchObject([{ details: { why: 'abandoned' } }]),
      );
      await shell.connect(elsewhere);
      await comeBack();
      await shell.expectUnbrokenCount();

      await owner.end(shell.id);
      await expectWholeRecording(shell);
      await expectGone(pid);
      await expectNothingLeft(harness);
    },
  );
});
