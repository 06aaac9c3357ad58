import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import type {
  ActivityPage,
  SignedManifest,
} from '@tower/plugin-breakglass-common/internal';
import { identityTokenFile } from 'lab';
import { openShell } from '../api/Terminal.ts';
import { labCluster, refusedBy, verdictOf } from '../policies/cluster.ts';
import { objects } from '../policies/objects.ts';
import { expect } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { test } from './Cli.ts';

const hashOf = (path: string) =>
  createHash('sha256').update(readFileSync(path)).digest('hex');

/** A way to the portal on which each connection, once it has carried so much, is cut or left to hang. */
async function badNetwork(url: string, bytes: number) {
  const network = { url: '', hangs: false, faults: 0 };
  const server = createServer(near => {
    const far = connect(Number(new URL(url).port), '127.0.0.1');
    near.pipe(far).pipe(near);
    near.on('error', () => {}).on('close', () => far.destroy());
    far
      .on('error', () => {})
      .on('data', function count() {
        if (far.bytesRead < bytes) return;
        far.off('data', count).unpipe().pause();
        network.faults++;
        if (!network.hangs) near.destroy();
      });
  }).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  network.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return network;
}

test('a file leaves by cp and from the page, resumes, and is in the signed manifest but not in the log', async ({
  app,
  newCli,
  visit,
}) => {
  const cli = newCli(app);
  const shell = await openShell(app, { downloads: true });
  const { id, client } = shell;
  const name = 'heap <b>"$x".bin';
  const [sha256] = (
    await shell.run(
      `head -c 30000000 /dev/urandom | tee $TMPDIR/'${name}' | sha256sum`,
    )
  ).split(' ');
  const cp = ['cp', `${id}:$TMPDIR/${name}`, '.'];
  const parts = () =>
    readdirSync(cli.home).filter(file => file.endsWith('.part'));

  const network = await badNetwork(app.portal.url, 8_000_000);
  cli.env.BREAKGLASS_URL = network.url;
  network.hangs = true;
  const first = cli.start(...cp);
  await expect
    .poll(() => parts().map(part => statSync(join(cli.home, part)).size > 7e6))
    .toEqual([true]);
  first.child.kill('SIGINT');
  expect(await first.status).toBe(130);
  network.hangs = false;
  expect(await cli.run(cp)).toMatchObject({ status: 0, stderr: '' });
  expect([hashOf(join(cli.home, name)), parts(), network.faults]).toEqual([
    sha256,
    [],
    3,
  ]);

  expect(await cli.run(['cp', `${id}:/proc/1/environ`, '.'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('The shell may not read that file'),
  });
  expect(await shell.run('echo still here')).toBe('still here');
  const log = await kubectl(['logs', `breakglass-${id}`], app);
  expect(log.length).toBeLessThan(100_000);

  const pages = await visit(app.owner, `/breakglass/sessions/${id}`);
  await pages.waitForPrompt();
  const path = pages.page.getByRole('textbox', { name: 'Path in the shell' });
  await path.fill('/nonesuch');
  await pages.button('Download').click();
  await expect(pages.panel('Download a file')).toContainText('no such file');
  await path.fill(`$TMPDIR/${name}`);
  const saved = pages.page.waitForEvent('download');
  await pages.button('Download').dblclick();
  expect(hashOf(await (await saved).path())).toBe(sha256);
  await expect(pages.panel('Download a file')).toContainText(`Saved ${name}`);
  await pages.shows('Download a file', 'downloaded');

  await client.end(id);
  const { manifest } = await client.get<SignedManifest>(
    `/sessions/${id}/manifest`,
  );
  const whole = JSON.parse(manifest).downloads.filter(each => each.complete);
  const file = { path: expect.stringContaining(name), size: 3e7, sha256 };
  expect(whole.slice(-2)).toMatchObject([file, { ...file, offset: 0 }]);
  expect(whole.at(-2).offset).toBeGreaterThan(2e7);
  await expect(await pages.shows('What it did', 'transfers')).toContainText(
    'download ',
  );
});

test("pprof's page opens through forward, a port that was not approved does not, and the cluster closes the pod afterwards", async ({
  app,
  page,
  newCli,
}) => {
  const cli = newCli(app);
  const { id, client } = await openShell(app, {
    mode: 'live',
    restart: false,
    destinations: ['localhost:6060'],
    forwarding: true,
  });
  const forward = cli.start('forward', id, '0:localhost:6060');
  const [said] = await once(forward.child.stdout, 'data');
  const [address] = /127\S+/.exec(`${said}`)!;
  await page.goto(`http://${address}/debug/pprof/`);
  await page.getByRole('link', { name: 'goroutine', exact: true }).click();
  await expect(page.locator('body')).toContainText('goroutine profile');

  expect(await cli.run(['forward', id, '0:localhost:8080'])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("not one of this session's destinations"),
  });

  await client.end(id);
  expect([await forward.status, forward.stderr]).toEqual([
    1,
    expect.stringContaining('The requester ended the session.'),
  ]);
  const { items } = await client.get<ActivityPage>(`/sessions/${id}/activity`);
  const calls = (call: string) =>
    items.filter(each => each.kind === 'forward' && each.call === call);
  expect(calls('close')).toHaveLength(calls('open').length);
  expect(
    calls('close').some(
      ({ bytesIn, bytesOut }) => bytesIn! > 100 && bytesOut! > 1000,
    ),
  ).toBe(true);

  // Another session's grant opens the namespace, and the stopped container still has its flags.
  await openShell(app);
  const cluster = await labCluster();
  const path = `${objects.podsPath(app.namespace, app.pod, 'portforward')}?ports=8080`;
  const token = readFileSync(identityTokenFile, 'utf8');
  await expect
    .poll(async () =>
      verdictOf(await cluster.send({ method: 'POST', path }, token)),
    )
    .toMatch(refusedBy('pod-portforward', 'running debug container'));
});
