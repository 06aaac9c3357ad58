import { readFileSync } from 'node:fs';
import type { V1PodSpec } from '@kubernetes/client-node';
import type {
  ActivityEvent,
  ActivityPage,
  SessionRequest,
} from '@tower/plugin-breakglass-common/internal';
import { logFile, pki, shopDatabase, WAYS_IMAGE } from 'lab';
import type { TestApp } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { Client } from './Client.ts';
import { openShell, type Terminal } from './Terminal.ts';

const live = { mode: 'live', restart: false } as const;
const ways = '/proc/1/root/ways';

function waysPod(args: string[], memory?: string): V1PodSpec {
  return {
    terminationGracePeriodSeconds: 0,
    securityContext: { runAsUser: 1234, runAsGroup: 5678 },
    containers: [
      {
        name: 'web',
        image: WAYS_IMAGE,
        args,
        volumeMounts: [{ name: 'data', mountPath: '/data' }],
        // A small request, as most apps have, leaves the kernel preferring to kill the app.
        resources: memory
          ? { requests: { memory: '16Mi' }, limits: { memory } }
          : {},
      },
    ],
    volumes: [{ name: 'data', emptyDir: {} }],
  };
}

const podOf = async (app: TestApp) =>
  (await listPods(app.namespace, 'app=web'))[0];

/** Ends the session first. */
async function activityOf({ client, id }: Terminal) {
  await client.end(id);
  await client.settles(id);
  const events: ActivityEvent[] = [];
  for (let cursor: string | undefined = '0'; cursor;) {
    const page: ActivityPage = await client.get(
      `/sessions/${id}/activity?cursor=${cursor}`,
    );
    events.push(...page.items);
    cursor = page.nextCursor;
  }
  return events;
}

test("with the app's user and its processes, no way to write, signal or connect works, and process control or a destination admits each", async ({
  newApp,
}) => {
  const app = await newApp({
    bare: true,
    podSpec: waysPod(['app', '/data', '7000']),
  });
  const address = (await podOf(app)).status?.podIP;
  const state = async () => (await fetch(`http://${address}:7002`)).json();
  await expect(state).toPass();
  const before = await state();
  async function tryEach(terms: Partial<SessionRequest>) {
    const shell = await openShell(app, {
      ...live,
      processAccess: true,
      ...terms,
    });
    expect(await shell.run('id -u; cat /proc/1/root/data/write')).toBe(
      "1234\nthe app's",
    );
    const lines = (await shell.run(`${ways} try 1 /data 7000`))
      .split('\n')
      .filter(line => !line.startsWith('breakglass: '));
    expect(lines).toHaveLength(61);
    return { lines, events: await activityOf(shell) };
  }

  const refused = await tryEach({ destinations: ['127.0.0.1:7001'] });
  expect(refused.lines.filter(line => !line.includes(': refused'))).toEqual([]);
  expect(await state()).toEqual(before);
  for (const event of [
    { kind: 'write', call: 'unlink', path: '/data/unlink' },
    { kind: 'signal', signal: 10, target: 1 },
    { kind: 'ipc', call: 'connect', path: '/data/socket' },
    { kind: 'connect', destination: '127.0.0.1:7000' },
  ])
    expect(refused.events).toContainEqual(
      expect.objectContaining({ ...event, allowed: false }),
    );

  const admitted = await tryEach({
    processControl: true,
    destinations: ['127.0.0.1:7000', '127.0.0.1:7001'],
  });
  expect(admitted.lines.filter(line => !line.endsWith(': done'))).toEqual([]);
  expect(admitted.events.filter(({ allowed }) => !allowed)).toEqual([]);
  expect(Object.keys((await state()).heard)).toEqual([
    'abstract',
    'signal',
    'tcp',
    'unix',
    'unixgram',
  ]);
});

for (const mode of ['live', 'copy'] as const)
  test(`in a ${mode} session psql reaches an approved name over TLS, nothing else is reached or looked up, and the tools have their scratch space`, async ({
    app,
  }) => {
    const { host, user, name, password } = shopDatabase;
    const shell = await openShell(app, {
      ...(mode === 'live' && live),
      destinations: [`${host}:5432`],
    });
    const authority = readFileSync(pki('ca.crt')).toString('base64');
    await shell.run(`cd $TMPDIR; base64 -d <<<${authority} >ca.crt`);
    const psql = (port: number, query: string) =>
      shell.run(
        `PGPASSWORD=${password} psql -Atc '${query}' 'host=${host} port=${port} user=${user} dbname=${name} sslmode=verify-full sslrootcert=ca.crt'`,
      );
    expect(
      await psql(
        5432,
        'select ssl, (select count(*) from orders) from pg_stat_ssl where pid = pg_backend_pid()',
      ),
    ).toBe('t|3');
    expect(await psql(5433, 'select 1')).toContain(
      `Ask for the destination ${host}:5433.`,
    );
    expect(await shell.run(`dig +short ${host}`)).toBe('10.88.0.1');

    const secret = `secret-${shell.id}.example`;
    expect(await shell.run(`curl -sS http://${secret}`)).toContain(
      `Ask for the destination ${secret}:PORT.`,
    );
    await shell.run(`dig +tries=1 ${secret}; dig +notcp +tries=1 ${secret}`);
    const queries = readFileSync(logFile('coredns'), 'utf8');
    expect(queries).toContain(`${host}.${app.namespace}.svc.cluster.local`);
    expect(queries).not.toContain(secret);

    for (const [command, output] of [
      ['seq 200000 | sort -rn -S 100K | tail -1', '1'],
      ['echo a >$(mktemp) && wc -l <<<$(seq 50000)', '50000'],
      [
        "tmux new -d 'echo in a pane >pane; tmux wait -S done' \\; wait done; cat pane",
        'in a pane',
      ],
      ['echo >/dev/shm/x', 'bash: /dev/shm/x: Read-only file system'],
    ])
      expect(await shell.run(command)).toBe(output);

    const events = await activityOf(shell);
    expect(events.filter(({ kind }) => kind === 'connect')).toMatchObject([
      { destination: `${host}:5432`, allowed: true },
      { destination: `${host}:5433`, allowed: false },
    ]);
    const hits = (await shell.client.search(`${host}:5433`)).items;
    expect(hits).toContainEqual(
      expect.objectContaining({ sessionId: shell.id, kind: 'destination' }),
    );
  });

test('a program that is run unseen is on record once, and only those who may play a sensitive session find its arguments', async ({
  app,
}) => {
  const shell = await openShell(app, { volumeAccess: true });
  await shell.run("stty -echo; echo 'expr in-$((6*7))-script' >$TMPDIR/s");
  await shell.run(
    `{ expr un$((6*7))seen; bash $TMPDIR/s; bash -c "sh -c 'env expr nest\\$((6*7))ed'"; } >/dev/null`,
  );
  const events = await activityOf(shell);
  expect(shell.text).not.toContain('un42seen');
  expect(
    events
      .filter(({ path }) => path === '/usr/bin/expr')
      .map(({ argv }) => argv),
  ).toEqual([
    ['expr', 'un42seen'],
    ['expr', 'in-42-script'],
    ['expr', 'nest42ed'],
  ]);

  const found = async (q: string) =>
    (await shell.client.search(q)).items.filter(
      hit => hit.sessionId === shell.id && hit.kind === 'program',
    );
  expect(await found('expr')).toMatchObject([{ text: 'expr' }]);
  expect(await found('un42seen')).toEqual([]);
  const teammate = new Client(app.teammate, app.portal);
  for (const route of ['activity', 'activity/summary'])
    expect(
      await teammate.refusal('GET', `/sessions/${shell.id}/${route}`),
    ).toMatchObject({ status: 403 });
});

test('a shell that allocates or forks without end dies, and an app at 80% of its limit does not', async ({
  newApp,
}) => {
  const app = await newApp({
    bare: true,
    podSpec: waysPod(['hog', '205'], '256Mi'),
  });
  const shell = await openShell(app, { ...live, processAccess: true });
  const held = async () =>
    Number(
      /(\d+) kB/.exec(await shell.run('grep RssShmem /proc/1/status'))?.[1],
    );
  await expect.poll(held).toBe(205 * 1024);
  expect(await shell.run('taskset -p ff $$; chrt -op 0 $$; nproc')).toMatch(
    /not permitted[^]*not permitted\n1$/,
  );
  const killed = 'its limit of 32 MiB of memory, so its programs were killed';

  expect(await shell.run('tail /dev/zero')).toContain(killed);
  expect(
    await shell.run('(for n in {1..16}; do tail /dev/zero & done; wait)'),
  ).toContain(killed);
  // Shared memory, and scratch files that have lost their names.
  expect(await shell.run(`${ways} hog 4000`)).toContain('Killed');
  expect(
    await shell.run(
      '(while exec {fd}>$TMPDIR/f; do rm $TMPDIR/f; head -c 4M /dev/zero >&$fd; done)',
    ),
  ).toContain('Killed');
  // Memory that the kernel holds for it, and a process that looks like a zombie.
  expect(await shell.run(`${ways} buffers 60`)).toContain('Killed');
  expect(await shell.run(`${ways} headless 4000`)).toContain('Killed');
  expect(await held()).toBe(205 * 1024);

  shell.type('f() { f | f & }; f\r');
  await shell.shows(/its limit of .* killed\.\n(?![^]*END\d+\n)/);
  expect(await held()).toBe(205 * 1024);
  shell.type('x=x; while :; do x=$x$x; done\r');
  expect(await shell.client.reaches(shell.id, 'ended')).toMatchObject({
    endReason: 'exited',
  });
  expect((await podOf(app)).status?.containerStatuses).toMatchObject([
    { restartCount: 0, state: { running: {} } },
  ]);
});
