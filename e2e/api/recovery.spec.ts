// The other tests of recovery are in the backend's harness. This one needs real signals, and the runtime's own attach.
import { randomBytes } from 'node:crypto';
import {
  claimPort,
  localUrl,
  logFile,
  replicate,
  startPostgres,
  waitForDemoEntities,
} from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { Client } from './Client.ts';
import { openShell, prompt, Terminal } from './Terminal.ts';
import { recorded } from './traces.ts';

test('a session passes from a frozen replica to another, and back when that one is killed', async ({
  newApp,
}) => {
  test.setTimeout(360_000);
  const name = `portal-${randomBytes(4).toString('hex')}`;
  const port = claimPort();
  const { proxy, backends, ports } = replicate(
    { name, port, database: 'postgres' },
    `${name}-proxy`,
    [`${name}-1`, `${name}-2`],
  );
  const [first, second] = backends;
  const portal = { url: localUrl(port), log: logFile(first.name) };

  try {
    await Promise.all([startPostgres(), proxy.start()]);
    // It is alone while the socket opens, so the session is its own.
    await first.start();
    await waitForDemoEntities(portal.url);
    const app = await newApp({ portal });
    const before = await openShell(app, { mode: 'live' });
    await before.run('kept=yes');
    await before.shows(prompt);
    await second.start();
    const atSecond = new Client(app.owner, {
      ...portal,
      url: localUrl(ports[1]),
    });
    const shell = new Terminal(atSecond, before.id);

    await test.step('the frozen one holds nobody up, and changes nothing when it thaws', async () => {
      await first.freeze();
      before.type('echo sent to the frozen backend\r');
      const shownBefore = before.offset;
      await shell.connect();
      // More than a frozen attach can buffer before it blocks its stream for everyone.
      shell.type(
        "head -c 24000000 /dev/zero | tr '\\0' x; echo; echo $kept$kept\r",
      );
      await shell.shows('yesyes');
      expect(
        shell.messages.filter(({ connected }) => connected === false),
      ).toEqual([]);

      await first.thaw();
      await before.closed;
      expect(before.offset).toBe(shownBefore);
      expect(await shell.run('echo after the thaw')).toBe('after the thaw');
    });

    await test.step('a kill in mid-stream costs a pause: the same shell, and each byte once', async () => {
      await shell.startCounting();
      await second.kill();
      expect((await shell.closed).code).toBe(1006);
      shell.client = before.client;
      await shell.connect();
      await shell.expectUnbrokenCount();
      expect(await shell.run('echo $kept')).toBe('yes');
    });

    await shell.client.end(shell.id);
    await shell.closed;
    const cast = await shell.client.recording(shell.id);
    expect(recorded(cast, 'o').equals(shell.bytes)).toBe(true);
    expect(cast.includes('sent to the frozen backend')).toBe(false);
  } finally {
    await Promise.all([proxy, ...backends].map(service => service.kill()));
  }
});
