import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { WebSocket } from 'ws';
import { expect, test } from '../support/fixtures.ts';
import { openShell, prompt, Terminal } from './Terminal.ts';

const window = 128 * 1024;

test('a socket needs a fresh ticket, the protocol and the portal as its origin', async ({
  app,
}) => {
  const shell = await openShell(app);
  const another = () => new Terminal(shell.client, shell.id);
  const ticket = await shell.ticket();
  await expect(another().connect({ ticket: 'invented' })).rejects.toThrow(
    /^401 .*ticket/,
  );
  await expect(
    another().connect({ ticket, origin: 'https://elsewhere.example' }),
  ).rejects.toThrow(/^403 .*portal's own pages/);
  await expect(
    another().connect({ ticket, protocol: 'breakglass.v0' }),
  ).rejects.toThrow(/^400 .*breakglass\.v1/);
  await expect(another().connect({ ticket, offset: -1 })).rejects.toThrow(
    /^400 .*offset/,
  );
  await another().connect({ ticket, origin: app.portal.url });
  await expect(another().connect({ ticket })).rejects.toThrow(/^401 .*used/);
  await shell.client.end(shell.id);
});

test('a flood waits for a slow browser, and Ctrl-C stops it with little left to show', async ({
  app,
}) => {
  const shell = await openShell(app);
  const acknowledged = shell.offset;
  shell.acknowledges = false;
  shell.type('yes\r');
  await expect.poll(() => shell.offset).toBe(acknowledged + window);

  shell.type('\x03');
  // Had anything gone on reading the flood, the journal would be far ahead of the browser by now.
  await new Promise(resolve => setTimeout(resolve, 2000));
  expect(shell.offset).toBe(acknowledged + window);
  shell.acknowledges = true;
  shell.acknowledge();
  await shell.shows(prompt);
  expect(shell.offset - acknowledged).toBeLessThan(2 * window);
  await shell.client.end(shell.id);
});

test('Ctrl-C interrupts a program behind a paste that it does not read', async ({
  app,
}) => {
  const shell = await openShell(app);
  // The second is more than the supervisor and the channel hold together.
  for (const frames of [1, 20]) {
    shell.type(`sh -c "echo 'de'af${frames}.; exec sleep 600"\r`);
    await shell.shows(`deaf${frames}.`);
    for (let frame = 0; frame < frames; frame++)
      shell.type("echo 'PAS'TED\r".repeat(2200));
    shell.type('\x03');
    await shell.shows(prompt);
  }
  expect(await shell.run('echo back')).toBe('back');
  expect(shell.text).not.toContain('PASTED');
  await shell.client.end(shell.id);
});

test(
  'a paste of several megabytes arrives whole, even while it is echoed',
  { tag: '@full' },
  async ({ app }) => {
    const shell = await openShell(app);
    const paste = Buffer.from(
      randomBytes(1_500_000)
        .toString('hex')
        .replace(/.{100}/g, '$&\n'),
    );
    shell.type("echo 'rea'dy; sha256sum\r");
    await shell.shows('ready');
    for (let at = 0; at < paste.length; at += 60_000)
      shell.type(paste.subarray(at, at + 60_000));
    shell.type('\x04');
    await shell.shows(createHash('sha256').update(paste).digest('hex'));
    await shell.client.end(shell.id);
  },
);

for (const order of ['before', 'after']) {
  test(
    `the signals plugin works when it first connects ${order} a terminal`,
    { tag: '@full' },
    async ({ newPortal, newApp }) => {
      const app = await newApp({ portal: await newPortal() });
      async function openSignals() {
        // It loses its first socket, by which it finds the server, with or without break-glass.
        await expect(async () => {
          const socket = new WebSocket(
            `${app.portal.url}/api/signals`,
            app.owner.token,
            { handshakeTimeout: 1000 },
          );
          await once(socket, 'open');
          socket.close();
        }).toPass();
      }
      if (order === 'before') await openSignals();
      const shell = await openShell(app);
      await openSignals();
      expect(await shell.run('echo both')).toBe('both');
      await shell.client.end(shell.id);
    },
  );
}
