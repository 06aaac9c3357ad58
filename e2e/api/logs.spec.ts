import { createHash } from 'node:crypto';
import { IDENTITY } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { tryKubectl } from '../support/kubectl.ts';
import { containerReaches, podOf } from '../support/pods.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell, shellOf } from './Terminal.ts';

const read = async ({ client, id }, query = '') =>
  (await client.fetch(`/sessions/${id}/logs${query}`)).text();

test('only the requester reads the last 1 MiB of a log, only under the grant, and each read is audited', async ({
  newApp,
}) => {
  const app = await newApp({
    podSpec: podOf({
      command: [
        'sh',
        '-c',
        'seq -w 100000 130000 | sed "s/$/ <b>é ................................/"; exec sleep 3600',
      ],
    }),
  });
  const owner = ownerOf(app);
  const { id } = await owner.post('/sessions', requestFor(app));
  const path = `/sessions/${id}/logs`;
  const canRead = async () =>
    (
      await tryKubectl(
        [
          'auth',
          'can-i',
          'get',
          'pods',
          '--subresource=log',
          `--as=system:serviceaccount:${IDENTITY.namespace}:${IDENTITY.name}`,
        ],
        app,
      )
    ).stdout;
  const atRest = async () => {
    expect(await owner.refusal('GET', path)).toMatchObject({
      status: 409,
      code: 'wrong-state',
    });
    await expect.poll(canRead).toBe('no\n');
  };
  await atRest();

  const shell = await shellOf(owner, id);
  await expect.poll(() => read(shell)).toMatch(/130000 .*\n$/);
  expect(await canRead()).toBe('yes\n');
  const response = await owner.fetch(path);
  const log = await response.text();
  const lineBytes = Buffer.byteLength(`130000 <b>é ${'.'.repeat(32)}\n`);
  expect(Buffer.byteLength(log)).toBe(
    Math.floor(2 ** 20 / lineBytes) * lineBytes,
  );
  expect(response.headers.get('content-type')).toBe(
    'text/plain; charset=utf-8',
  );
  expect(await owner.refusal('GET', `${path}?previous=true`)).toMatchObject({
    status: 404,
    message: 'web has not restarted, so it has no earlier log.',
  });
  expect(await owner.refusal('GET', `${path}?pod=copy`)).toMatchObject({
    status: 400,
  });
  for (const other of [app.teammate, app.admin])
    expect(await new Client(other).refusal('GET', path)).toMatchObject({
      status: 403,
      message: 'Only the requester can read the log of a session.',
    });

  await owner.end(id);
  await atRest();
  const { items } = await new Client(app.admin).get(
    `/audit?sessionId=${id}&type=logs`,
  );
  expect(items[0]).toMatchObject({
    actor: app.owner.ref,
    details: {
      pod: app.pod,
      container: 'web',
      isCut: true,
      sha256: createHash('sha256').update(log).digest('hex'),
    },
  });
});

test("an app that has restarted gives both logs, and one that dies in a copy gives the copy's", async ({
  newApp,
}) => {
  const script =
    'test -e /spool/ran && { echo second; exec sleep 3600; }; touch /spool/ran; echo "first in $HOSTNAME"; exit 3';
  const app = await newApp({
    podSpec: podOf(
      {
        command: ['sh', '-c', script],
        volumeMounts: [{ name: 'spool', mountPath: '/spool' }],
      },
      { volumes: [{ name: 'spool', emptyDir: {} }] },
    ),
    until: 'created',
  });
  await containerReaches(app, 'web', {
    restartCount: 1,
    state: { running: {} },
  });
  const shell = await openShell(app, { hold: false });
  await expect
    .poll(
      async () => (await shell.client.get(`/sessions/${shell.id}`)).appStopped,
    )
    .toBe('Container web stopped with code 3 (Error).');
  expect(await read(shell)).toMatch(/^first in breakglass-/);
  expect(await read(shell, '?pod=original')).toBe('second\n');
  expect(await read(shell, '?previous=true')).toBe(`first in ${app.pod}\n`);
  expect(await shell.run('echo still')).toBe('still');
  await shell.client.end(shell.id);
});
