import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Client, ownerOf } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { leftovers } from '../api/traces.ts';
import { REASON } from '../pages/DebugPages.ts';
import { flight } from '../pages/people.ts';
import { expect } from '../support/fixtures.ts';
import { test, type Cli } from './Cli.ts';

const hashOf = (bytes: Buffer) =>
  createHash('sha256').update(bytes).digest('hex');

const sessionsOf = async (cli: Cli): Promise<Session[]> =>
  JSON.parse(`${(await cli.run(['sessions', '--json'])).stdout}`);

test('run passes binary stdin and stdout exactly, keeps stderr apart, exits with the status, and plays', async ({
  app,
  newCli,
  visit,
}) => {
  const cli = newCli(app);
  const input = randomBytes(1_500_000);
  const script = 'cat; echo "went $((6*7))" >&2; exit 9';
  const { status, stdout, stderr } = await cli.run(
    [
      'run',
      app.name,
      '--env',
      'dev',
      '--reason',
      REASON,
      '--',
      'sh',
      '-c',
      script,
    ],
    input,
  );
  expect([status, stderr, hashOf(stdout)]).toEqual([
    9,
    'went 42\n',
    hashOf(input),
  ]);

  const [{ id }] = await sessionsOf(cli);
  const owner = ownerOf(app);
  await owner.reaches(id, 'ended');
  const recorded = `${await owner.recording(id)}`
    .trimEnd()
    .split('\n')
    .map(line => JSON.parse(line))
    .filter(event => event[1] === 'c')
    .map(event => JSON.parse(event[2]))
    .filter(({ pipe }) => pipe === 'stdout')
    .map(({ text, base64 }) =>
      Buffer.from(text ?? base64, text ? 'utf8' : 'base64'),
    );
  expect(hashOf(Buffer.concat(recorded))).toBe(hashOf(input));

  await owner.settles(id);
  const player = await visit(app.owner, `/breakglass/sessions/${id}/recording`);
  await player.seek('End');
  await expect(player.screen).toContainText('run: exit status 9');
  await expect(player.check('Hash')).toContainText('matches');
});

test('run in an open session leaves its terminal and the session alone, however it ends', async ({
  app,
  newCli,
}) => {
  const cli = newCli(app);
  const shell = await openShell(app, { mode: 'live', restart: false });
  await shell.run('echo shared >$TMPDIR/note');
  const run = (...argv: string[]) =>
    cli.run(['run', shell.id.slice(0, 8), '--', ...argv]);
  expect(`${(await run('sh', '-c', 'cat $TMPDIR/note')).stdout}`).toBe(
    'shared\n',
  );
  expect(await run('nonesuch')).toMatchObject({ status: 127 });
  expect(
    await cli.run(['run', 'nonesuch', '-r', REASON, '--', 'true']),
  ).toMatchObject({
    status: 125,
    stderr: expect.stringMatching(/^error: .*nonesuch.*\n$/),
  });

  const unread = cli.start('run', shell.id, '--', 'yes');
  await once(unread.child.stdout, 'readable');
  expect(await shell.run('echo beside')).toBe('beside');
  unread.child.stdout.destroy();
  expect(await unread.status).toBe(141);
  await expect.poll(() => shell.run('pgrep -c yes')).toBe('0');

  const cut = cli.start(
    'run',
    shell.id,
    '--',
    'sh',
    '-c',
    'echo up; sleep 600',
  );
  await once(cut.child.stdout, 'data');
  await shell.client.end(shell.id);
  expect([await cut.status, cut.stderr]).toEqual([
    125,
    'error: The command was stopped. The requester ended the session.\n',
  ]);
});

test('Ctrl-C leaves no session open, while it waits, starts or runs', async ({
  newApp,
  newCli,
}) => {
  const app = await newApp(flight);
  const cli = newCli(app);
  const teammate = new Client(app.teammate);
  for (const [moment, state] of [
    ['requested', 'cancelled'],
    ['starting', 'ended'],
    ['running', 'ended'],
  ] as const) {
    const running = cli.start(
      ...[
        'run',
        app.name,
        '-r',
        REASON,
        '--',
        'sh',
        '-c',
        'echo up; sleep 600',
      ],
    );
    const printed = once(running.child.stdout, 'data');
    await expect.poll(() => running.stderr).toContain('must approve it');
    const [id] = /[0-9a-f-]{36}/.exec(running.stderr)!;
    if (moment !== 'requested') await teammate.post(`/sessions/${id}/approve`);
    if (moment === 'running') await printed;
    if (moment === 'starting')
      await expect
        .poll(
          async () =>
            (await teammate.get<Session>(`/sessions/${id}`)).startedAt,
          { intervals: [50] },
        )
        .toBeDefined();
    running.child.kill('SIGINT');
    running.child.kill('SIGINT');
    expect(await running.status).toBe(130);
    const { state: left } = await teammate.get<Session>(`/sessions/${id}`);
    expect([state, 'ending']).toContain(left);
    await teammate.reaches(id, state);
  }
  await expect.poll(() => leftovers(app.namespace)).toEqual([]);
});
