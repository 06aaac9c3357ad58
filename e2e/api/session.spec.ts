import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { attempt, BUCKET, run } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { tryKubectl } from '../support/kubectl.ts';
import { isReady, listPods } from '../support/namespace.ts';
import { openShell } from './Terminal.ts';
import { eventsOf, leftovers, recorded } from './traces.ts';

const sha256 = bytes => createHash('sha256').update(bytes).digest('hex');

async function portalMay(namespace, ...what) {
  const { stdout } = await tryKubectl(
    [
      'auth',
      'can-i',
      ...what,
      `--as=system:serviceaccount:backstage:breakglass`,
    ],
    { namespace },
  );
  return stdout.trim();
}
const rightsOfPortal = namespace =>
  Promise.all([
    portalMay(namespace, 'create', 'pods', '--subresource=attach'),
    portalMay(namespace, 'patch', 'pods', '--subresource=ephemeralcontainers'),
    portalMay(namespace, 'create', 'pods', '--subresource=eviction'),
  ]);

test('the least session is a held copy that sees nothing of the app, and leaves nothing', async ({
  app,
}) => {
  const shell = await openShell(app);
  expect(shell.text).toContain('Ask for volume access');
  expect(await shell.run('id -u')).toBe('65532');
  expect(await shell.run('touch /x')).toContain('Read-only file system');
  expect(
    await shell.run(
      'find / -path /proc -prune -o -type f -writable -print 2>/dev/null',
    ),
  ).toBe('');
  expect(await shell.run('grep CapEff /proc/self/status')).toMatch(/\s0+$/);
  expect(
    await shell.run('ls -A /mnt/app; ls /var/run/secrets 2>/dev/null'),
  ).toBe('');
  expect(await shell.run('ps -eo comm=')).not.toContain('web');
  expect(
    await shell.run(
      'for t in curl openssl dig ss ps jq psql redis-cli ping tcpdump strace; do type -P $t >/dev/null && echo -n "$t "; done; echo',
    ),
  ).toBe('curl openssl dig ss ps jq psql redis-cli');
  expect(await leftovers(app.namespace)).toHaveLength(2);

  const ended = await shell.client.end(shell.id);
  expect(ended).toMatchObject({
    endReason: 'ended',
    sensitive: false,
    podOutcome: { result: 'deleted' },
    actions: ['play'],
  });
  expect(shell.messages.at(-1)).toEqual({ type: 'ended', reason: 'ended' });
  expect(await leftovers(app.namespace)).toEqual([]);
  expect((await listPods(app.namespace)).map(pod => pod.metadata.name)).toEqual(
    [app.pod],
  );
});

test("a copy in which the app runs shows the app's volumes and its process", async ({
  app,
}) => {
  const shell = await openShell(app, {
    hold: false,
    volumeAccess: true,
    processAccess: true,
  });
  expect(await shell.run('id -u; id -g')).toBe('1234\n5678');
  expect(
    await shell.run('cat /mnt/app/etc/shop-secrets/database-password; echo'),
  ).toBe('demo-only-password');
  expect(
    await shell.run(
      'until pgrep -x web >/dev/null; do sleep 0.1; done; tr "\\0" "\\n" < /proc/$(pgrep -x web)/environ',
    ),
  ).toContain('SHOP_CONFIG=');
  expect(await shell.run('touch /mnt/app/etc/shop/x')).toContain(
    'Read-only file system',
  );
  expect((await shell.client.end(shell.id)).sensitive).toBe(true);
});

test('a live session has rights only while it lasts, and its pod is replaced', async ({
  app,
}) => {
  expect(await rightsOfPortal(app.namespace)).toEqual(['no', 'no', 'no']);
  const shell = await openShell(app, {
    mode: 'live',
    network: 'pod',
    volumeAccess: true,
    processAccess: true,
  });
  expect(await rightsOfPortal(app.namespace)).toEqual(['yes', 'yes', 'yes']);
  expect(await portalMay(app.namespace, 'delete', 'pods')).toBe('no');
  expect(
    await shell.run('jq .database.port /mnt/app/etc/shop/config.json'),
  ).toBe('5423');
  const versions =
    'curl --version && openssl version && dig -v && ss -V && jq --version && psql --version && redis-cli --version';
  expect(await shell.run(`(${versions}) >/dev/null 2>&1; echo $?`)).toBe('0');
  expect(await shell.run('cat /proc/1/comm')).toBe('web');

  expect((await shell.client.end(shell.id)).podOutcome.result).toBe(
    'restarted',
  );
  expect(await leftovers(app.namespace)).toEqual([]);
  await expect
    .poll(() => rightsOfPortal(app.namespace))
    .toEqual(['no', 'no', 'no']);
  await expect
    .poll(async () =>
      (await listPods(app.namespace)).map(pod => [
        pod.metadata.name === app.pod,
        isReady(pod),
      ]),
    )
    .toEqual([[false, true]]);
});

test('a live pod is left as it is when End says so, or when nothing would replace it', async ({
  app,
}) => {
  const first = await openShell(app, { mode: 'live' });
  expect(await first.client.end(first.id, { restart: false })).toMatchObject({
    restart: false,
    podOutcome: { result: 'kept' },
  });
  expect(
    (await listPods(app.namespace)).map(pod => pod.metadata.deletionTimestamp),
  ).toEqual([undefined]);

  const bare = await app.addNamespace({ environment: 'bare', bare: true });
  const second = await openShell(app, {
    mode: 'live',
    namespace: bare.name,
    pod: 'web',
  });
  expect((await second.client.end(second.id)).podOutcome).toEqual({
    result: 'kept',
    message: expect.stringContaining('No controller would replace web'),
  });
  expect(await leftovers(bare.name)).toEqual([]);
});

test('the recording holds every byte, plays in asciinema, and cannot be deleted or hidden', async ({
  app,
}, testInfo) => {
  const shell = await openShell(app);
  shell.send({ type: 'resize', cols: 132, rows: 43 });
  expect(await shell.run('stty size')).toBe('43 132');
  await shell.run('head -c 20000 /bin/sh');
  shell.type(Buffer.from([0x23, 0xff, 0xfe, 0x0d]));
  await shell.run('echo 漢字🙂');
  shell.type('exit 7\r');
  await shell.tells({ type: 'ended', reason: 'exited' });
  const { recording, exitCode } = await shell.client.reaches(shell.id, 'ended');
  expect(exitCode).toBe(7);

  const cast = await shell.client.recording(shell.id);
  expect(recording).toMatchObject({
    sha256: sha256(cast),
    bytes: cast.length,
    expired: false,
  });
  expect(JSON.parse(`${cast}`.split('\n')[0])).toMatchObject({
    version: 2,
    width: 80,
    height: 24,
  });
  expect(recorded(cast, 'o').equals(shell.bytes)).toBe(true);
  expect(
    recorded(cast, 'i').includes(Buffer.from([0x23, 0xff, 0xfe, 0x0d])),
  ).toBe(true);
  expect(
    eventsOf(cast)
      .filter(([, code]) => code === 'r')
      .map(([, , size]) => size),
  ).toEqual(['132x43']);

  const part = await shell.client.fetch(`/sessions/${shell.id}/recording`, {
    headers: { range: 'bytes=10-19' },
  });
  expect([part.status, await part.text()]).toEqual([
    206,
    `${cast.subarray(10, 20)}`,
  ]);

  const file = testInfo.outputPath('session.cast');
  writeFileSync(file, cast);
  // It plays only to a terminal, which `script` provides.
  const played = await run([
    'script',
    '--quiet',
    '--return',
    '--command',
    `asciinema play --speed 100 '${file}'`,
    '/dev/null',
  ]);
  expect(played).toContain('漢字🙂');

  const key = `lab/${BUCKET}/sessions/${shell.id}/recording.cast`;
  // Its bundle, whose key begins the same, may follow.
  const [stat] = (await run(['mc', 'stat', '--json', key])).split('\n');
  const { versionID } = JSON.parse(stat);
  expect(
    await attempt(['mc', 'rm', '--version-id', versionID, key]),
  ).toMatchObject({ ok: false, stderr: expect.stringContaining('WORM') });
  await run(['mc', 'pipe', key], { input: 'rewritten' });
  await run(['mc', 'rm', key]);
  expect((await shell.client.recording(shell.id)).equals(cast)).toBe(true);
});
