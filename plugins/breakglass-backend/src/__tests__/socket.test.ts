import { once } from 'node:events';
import { startHarness, Terminal, until } from '../__testUtils__/harness';

it('a second socket replaces the first, and gets the same screen and the same shell', async () => {
  const { owner } = await startHarness();
  const first = await owner.openShell();
  await first.run('kept=yes');
  const second = await new Terminal(owner, first.id).connect();
  expect(await first.closed).toBe(4001);
  await second.tells({ type: 'hello', history: first.offset });
  await until(() => expect(second.bytes.equals(first.bytes)).toBe(true));
  expect(await second.run('echo $kept')).toBe('yes');

  const { ticket } = await owner.post(`/sessions/${first.id}/ticket`);
  await owner.end(first.id);
  const late = await new Terminal(owner, first.id).connect(owner, ticket);
  await late.tells({ type: 'ended', reason: 'ended' });
  await expect(
    owner.post(`/sessions/${first.id}/ticket`),
  ).rejects.toMatchObject({ status: 409 });
});

it('of two sockets that wait for a start, the newer gets the shell', async () => {
  const { owner, cluster } = await startHarness();
  const { id } = await owner.ask();
  const letStart = cluster.holdContainers();
  await owner.start(id);
  const first = await new Terminal(owner, id).connect();
  const second = await new Terminal(owner, id).connect();
  expect((await owner.session(id)).state).toBe('starting');
  letStart();
  expect(await first.closed).toBe(4001);
  await second.shows(/[$#] $/);
});

it('a client that breaks the protocol is told how, and the session goes on', async () => {
  const { owner } = await startHarness();
  const shell = await owner.openShell();
  async function expectClose(code, words) {
    const [status, reason] = await once(shell.socket, 'close');
    expect([status, `${reason}`]).toEqual([
      code,
      expect.stringContaining(words),
    ]);
  }

  const json = JSON.stringify;
  for (const [frame, code, words] of [
    ['not JSON', 4002, 'must be a resize or an ack'],
    [
      json({ type: 'resize', cols: 0, rows: 24 }),
      4002,
      'must be a resize or an ack',
    ],
    [
      json({ type: 'resize', cols: 1001, rows: 24 }),
      4002,
      'at most 1000 columns',
    ],
    [json({ type: 'ack', offset: 1e9 }), 4002, 'was not sent'],
    [Buffer.alloc(64 * 1024 + 1), 1009, ''],
  ]) {
    shell.socket.send(frame);
    await expectClose(code, words);
    await shell.connect();
  }

  const { offset } = shell;
  shell.offset = 1e9;
  await shell.connect();
  await expectClose(4002, 'past the output');
  shell.offset = offset;
  await shell.connect();
  expect(await shell.run('echo alive')).toBe('alive');
});
