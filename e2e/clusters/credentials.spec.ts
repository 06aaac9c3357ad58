import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { rootCertificates } from 'node:tls';
import { claimPort, IDENTITY, inLab, run } from 'lab';
import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { leftovers } from '../api/traces.ts';
import { createApp, signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { startPortal } from '../support/portal.ts';
import {
  caData,
  caFile,
  execCredential,
  fileOf,
  issueToken,
  kubeconfigRunning,
  portalWith,
} from './credentials.ts';
import { grantThroughProxy } from './proxy.ts';

const live = { mode: 'live', restart: false };
const pluginToken = () => kubectl(['create', 'token', 'default'], IDENTITY);

test.describe('a portal with many clusters, of which some are out of reach', () => {
  test.describe.configure({ mode: 'default' });
  const sockets = new Set();
  const silent = createServer(socket =>
    sockets.add(socket.on('error', () => {})),
  );
  let portal;
  let app;
  let first;

  test.beforeAll(async () => {
    await once(silent.listen(claimPort(), '127.0.0.1'), 'listening');
    const { token } = await issueToken();
    first = await issueToken();
    const tokenFile = fileOf(first.token, 'token');
    const printed = fileOf(execCredential({ token: first.token }), 'printed');
    const kubeconfig = kubeconfigRunning(`cat ${printed}`);
    portal = await startPortal(
      portalWith(
        {
          token: { token },
          file: { tokenFile },
          exec: { kubeconfig, context: 'portal' },
          'wrong-ca': { token },
          refusing: { token },
          silent: { token },
        },
        {
          lab: { caFile },
          token: { caData },
          file: { caFile },
          'wrong-ca': { caData: btoa(rootCertificates[0]) },
          refusing: { url: `https://127.0.0.1:${claimPort()}` },
          silent: { url: `https://127.0.0.1:${silent.address().port}` },
        },
        await pluginToken(),
      ),
    );
    app = await createApp({ portal });
  });
  test.afterAll(async () => {
    await app?.remove();
    await portal?.backend.kill();
    sockets.forEach(socket => socket.destroy());
    silent.close();
  });

  test('lists the targets of those that answer, and says what is wrong with each of the others', async () => {
    // Only the silent cluster is slow for good. A busy machine can make another look so for a moment.
    await expect(async () => {
      const { environments, unreachable } = await ownerOf(app).get(
        `/targets?entityRef=${app.entityRef}`,
      );
      expect(environments.map(({ cluster }) => cluster).sort()).toEqual([
        'exec',
        'file',
        'lab',
        'token',
      ]);
      expect(
        Object.fromEntries(
          unreachable.map(each => [each.cluster, each.message]),
        ),
      ).toEqual({
        'wrong-ca': expect.stringContaining('is not from the CA that is'),
        refusing: expect.stringContaining('ECONNREFUSED'),
        silent: expect.stringContaining('seconds after another cluster did'),
      });
    }).toPass({ timeout: 30_000 });
  });

  test("a user of the Kubernetes plugin's proxy is that plugin, and cannot make a grant", async () => {
    expect(await grantThroughProxy(app, app.owner)).toEqual({
      status: 403,
      body: expect.stringMatching(
        /system:serviceaccount:backstage:default.* cannot create resource .*rolebindings/,
      ),
    });
  });

  test(
    'runs a session on a token, on a token file and on an exec plugin, the last two over a rotation that revokes the old token',
    { tag: '@full' },
    async () => {
      const onToken = await openShell(app, { ...live, cluster: 'token' });
      expect(await onToken.run('echo $((6 * 7))')).toBe('42');
      await onToken.client.end(onToken.id);

      const onFile = await openShell(app, { ...live, cluster: 'file' });
      await ownerOf(app).post('/preview', {
        ...requestFor(app, { cluster: 'exec' }),
        reason: undefined,
      });
      const { token } = await issueToken();
      fileOf(token, 'token');
      // With no expiry, so only the cluster's refusal can make the portal run the plugin again.
      fileOf(execCredential({ token }), 'printed');
      await first.revoke();

      expect(await onFile.run('echo $((6 * 7))')).toBe('42');
      await onFile.client.end(onFile.id);
      const onExec = await openShell(app, { ...live, cluster: 'exec' });
      expect(await onExec.run('echo $((6 * 7))')).toBe('42');
      await onExec.client.end(onExec.id);

      expect(await leftovers(app.namespace)).toEqual([]);
      const log = readFileSync(portal.log, 'utf8');
      expect([first.token, token].filter(each => log.includes(each))).toEqual(
        [],
      );
    },
  );
});

test(
  "an exec plugin that hangs stalls no terminal and no sweep, and another's client certificate serves the attach",
  { tag: '@full' },
  async ({ newPortal, newApp }) => {
    const [key, certificate] = [fileOf(''), fileOf('')];
    await run([
      ...['openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-noenc'],
      ...['-CA', caFile, '-CAkey', inLab('run', 'pki', 'ca.key')],
      ...['-subj', '/CN=system:serviceaccount:backstage:breakglass'],
      ...['-keyout', key, '-out', certificate],
    ]);
    const printed = fileOf(
      execCredential({
        clientCertificateData: readFileSync(certificate, 'utf8'),
        clientKeyData: readFileSync(key, 'utf8'),
      }),
    );
    const running = script => ({
      kubeconfig: kubeconfigRunning(script),
      context: 'portal',
    });
    const pidFile = fileOf('');
    const clusters = {
      certificate: running(`cat ${printed}`),
      hung: running(`echo $$ > ${pidFile}; exec sleep 600`),
    };
    const clocks = { drift: '1s', approval: '5s' };
    const portal = await newPortal({
      config: { glidepath: { breakglass: { clusters, clocks } } },
    });
    const app = await newApp({ portal });
    const owner = ownerOf(app);
    const shell = await openShell(app, { ...live, cluster: 'certificate' });

    const refusal = owner.refusal('POST', '/preview', {
      ...requestFor(app, { cluster: 'hung' }),
      reason: undefined,
    });
    // Both are done within one run of the plugin.
    await expect(async () => {
      const plugin = `/proc/${readFileSync(pidFile, 'utf8').trim()}/cmdline`;
      expect(await shell.run('echo $((6 * 7))')).toBe('42');
      expect(readFileSync(plugin, 'utf8')).toContain('sleep');
    }).toPass({ timeout: 30_000 });
    await owner.end(shell.id);
    const { id } = await owner.post('/sessions', requestFor(app));
    await owner.reaches(id, 'lapsed');
    expect(await refusal).toMatchObject({
      status: 503,
      message: expect.stringContaining('did not finish in 20 seconds'),
    });
  },
);

test("sharing the Kubernetes plugin's credential stops the start, and where it is allowed, a user who can borrow it is reported", async ({
  newPortal,
  newApp,
}) => {
  const { token } = await issueToken();
  const sharing = lab => portalWith({ lab }, { lab: { caFile } }, token);
  await expect(newPortal(sharing({}))).rejects.toThrow(
    "its credential is the Kubernetes plugin's",
  );

  const portal = await newPortal(sharing({ sharedWithKubernetesPlugin: true }));
  const app = await newApp({ portal, until: 'created' });
  const outsider = await signInAccount('outsider', portal);
  expect((await grantThroughProxy(app, outsider)).status).toBe(201);

  await new Client(outsider, portal).get('/sessions');
  await expect
    .poll(async () => {
      const response = await fetch(
        `${portal.url}/api/notifications/notifications`,
        { headers: { authorization: `Bearer ${app.admin.token}` } },
      );
      return (await response.json()).notifications;
    })
    .toMatchObject([
      {
        payload: {
          severity: 'critical',
          title: "outsider can borrow break-glass's identity",
        },
      },
    ]);
});
