import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '../support/fixtures.ts';
import { listPods, stayingPods } from '../support/namespace.ts';
import { startPortal } from '../support/portal.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell, Terminal } from './Terminal.ts';
import { leftovers, processesNamed } from './traces.ts';

/** One portal for a group of tests, which therefore share a worker. */
function portalWith(breakglass) {
  const shared = {};
  test.describe.configure({ mode: 'default' });
  test.beforeAll(async () =>
    Object.assign(
      shared,
      await startPortal({ config: { glidepath: { breakglass } } }),
    ),
  );
  test.afterAll(() => shared.backend?.kill());
  return shared;
}

test.describe('with a short session', () => {
  const portal = portalWith({
    clocks: { request: '3s', session: '30s', ping: '1s' },
    limits: { recordingBytes: 1_000_000 },
  });

  test('a request lapses', async ({ newApp }) => {
    const app = await newApp({
      portal,
      labels: { 'hangar.io/tier': 'flight' },
      until: 'created',
    });
    const { id } = await ownerOf(app).post('/sessions', requestFor(app));
    expect((await ownerOf(app).reaches(id, 'lapsed')).actions).toEqual([]);
  });

  test('a session runs out on time, unless it was extended, and a proxy that cuts idle sockets does not end it', async ({
    newApp,
  }) => {
    const app = await newApp({ portal, replicas: 2 });
    const proxy = createServer(socket => {
      const upstream = connect(Number(new URL(portal.url).port), '127.0.0.1');
      for (const side of [socket, upstream])
        side
          .on('error', () => {})
          .on('close', () => [socket, upstream].forEach(end => end.destroy()));
      socket
        .setTimeout(10_000, () => socket.destroy())
        .pipe(upstream)
        .pipe(socket);
    }).listen(0, '127.0.0.1');
    await once(proxy, 'listening');
    proxy.unref();

    const extended = await openShell(app, { mode: 'live' });
    await extended.client.post(`/sessions/${extended.id}/extend`);
    const proxied = await new Terminal(
      new Client(app.owner, {
        url: `http://127.0.0.1:${proxy.address().port}`,
      }),
      extended.id,
    ).connect();

    const plain = await openShell(
      app,
      { mode: 'live', pod: app.pods[1] },
      new Client(app.teammate, portal),
    );
    await plain.tells({ type: 'ended', reason: 'expired' });
    const { endsAt, endedAt } = await plain.client.reaches(plain.id, 'ended');
    // The supervisor counts whole seconds.
    expect(Date.parse(endedAt)).toBeGreaterThan(Date.parse(endsAt) - 1000);

    expect(await proxied.run('echo still here')).toBe('still here');
    await extended.client.end(extended.id);
  });

  test('a session ends, after a warning, when its recording is full', async ({
    newApp,
  }) => {
    const shell = await openShell(await newApp({ portal }), { mode: 'live' });
    shell.type('yes 0123456789 | head -c 700000\r');
    await shell.tells({ type: 'status', recordingNearlyFull: true });
    shell.type('yes\r');
    await shell.tells({ type: 'ended', reason: 'recording-limit' });
    expect(
      (await shell.client.reaches(shell.id, 'ended')).recording.bytes,
    ).toBeLessThan(2_000_000);
  });
});

test.describe('with short waits', () => {
  const portal = portalWith({
    clocks: { approval: '10s', idle: '12s', disconnect: '8s' },
  });

  test('an approval lapses', async ({ newApp }) => {
    const app = await newApp({ portal, until: 'created' });
    const { id } = await ownerOf(app).post('/sessions', requestFor(app));
    await ownerOf(app).reaches(id, 'lapsed');
    expect(
      await ownerOf(app).refusal('POST', `/sessions/${id}/start`),
    ).toMatchObject({
      status: 409,
      message: expect.stringContaining('lapsed'),
    });
  });

  test('output does not keep an idle session alive, and a key does', async ({
    newApp,
  }) => {
    const shell = await openShell(await newApp({ portal }), { mode: 'live' });
    shell.type('while sleep 1; do date; done\r');
    await shell.tells({ type: 'status', idleSecondsLeft: expect.any(Number) });
    const typedAt = Date.now();
    shell.type(' ');
    await shell.tells({ type: 'ended', reason: 'idle' });
    expect(
      Date.parse((await shell.client.reaches(shell.id, 'ended')).endedAt),
    ).toBeGreaterThanOrEqual(typedAt + 12_000);
  });

  test('a session with no browser ends, and is cleaned up, and a live pod is kept', async ({
    newApp,
  }) => {
    const app = await newApp({ portal });
    const [copy, live] = await Promise.all(
      [
        [app.owner, 'copy'],
        [app.teammate, 'live'],
      ].map(async ([account, mode]) => {
        const shell = await openShell(
          app,
          { mode },
          new Client(account, portal),
        );
        shell.socket.terminate();
        return shell.client.reaches(shell.id, 'ended');
      }),
    );
    expect([copy, live]).toMatchObject([
      { endReason: 'disconnected', podOutcome: { result: 'deleted' } },
      { endReason: 'disconnected', podOutcome: { result: 'kept' } },
    ]);
    expect(await stayingPods(app.namespace)).toEqual([app.pod]);
    expect(await leftovers(app.namespace)).toEqual([]);
  });

  test('with the backend gone, the shell and a detached child end by themselves, and the app does not', async ({
    newApp,
  }) => {
    const app = await newApp({ portal });
    const shell = await openShell(app, { mode: 'live', processAccess: true });
    const [bash, child] = ['bash', 'child'].map(name => `${name}-${shell.id}`);
    shell.type(`exec -a ${bash} bash\r`);
    await shell.run(
      `setsid -f bash -c 'trap "" HUP TERM; exec -a ${child} sleep 1000'`,
    );
    await expect.poll(() => [bash, child].map(processesNamed)).toEqual([1, 1]);

    await portal.backend.kill();
    await sleep(2000);
    expect([bash, child].map(processesNamed)).toEqual([1, 1]);
    await expect.poll(() => [bash, child].map(processesNamed)).toEqual([0, 0]);
    expect(
      (await listPods(app.namespace))[0].status.containerStatuses,
    ).toMatchObject([{ restartCount: 0, ready: true }]);

    await portal.backend.start();
    expect(await shell.client.reaches(shell.id, 'ended')).toMatchObject({
      endReason: 'shell-lost',
      endDetail: expect.stringContaining('The portal was away for too long'),
      podOutcome: { result: 'restarted' },
    });
    expect(`${await shell.client.recording(shell.id)}`).toContain(child);
    expect(await leftovers(app.namespace)).toEqual([]);
  });
});
