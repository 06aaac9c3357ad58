import type { Session } from '@tower/plugin-breakglass-common/internal';
import { Client, ownerOf } from '../api/Client.ts';
import { REASON } from '../pages/DebugPages.ts';
import { flight } from '../pages/people.ts';
import { tokenOf } from '../proof/signatures.ts';
import { popupOf, signFor } from '../proof/signFor.ts';
import type { Account, TestApp } from '../support/app.ts';
import { expect } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { signIn } from '../support/portal.ts';
import { test, type Cli } from './Cli.ts';

const clusterLevel = { 'hangar.io/approval': 'cluster' };
const prompt = /^debug \S+\$ ?$(?![^])/;

const firstLineIsBack = /(?<![^])before\s*$/;

const letOwnersSign = ({ name }: TestApp, namespace: string) =>
  kubectl(
    `create rolebinding owners --clusterrole=tower-breakglass-signer-owner --group=breakglass-signer:team-${name}`.split(
      ' ',
    ),
    { namespace },
  );

/** Above the portal level, with the token that the approval page would give. */
async function answer(app: TestApp, who: Account, id: string, action: string) {
  const client = new Client(who, app.portal);
  const { signIn: due } = await client.get<Session>(`/sessions/${id}`);
  const groups = [`team-${app.name}`];
  await client.post(`/sessions/${id}/${action}`, {
    token: due && (await tokenOf(who.name, due.statement, { groups })),
  });
}

async function awaitedId(cli: Cli): Promise<string> {
  const link = /must approve it, at \S+\/([0-9a-f-]{36})/;
  await cli.shows(link);
  await cli.shows('The request lapses in');
  return link.exec(await cli.screen())![1];
}

test('in a real terminal: login, an approval, vi, a resize, a killed backend and exit, at the portal and cluster levels', async ({
  page,
  newApp,
  newCli,
  newPortal,
}) => {
  test.setTimeout(480_000);
  const portal = await newPortal({ pages: true });
  const app = await newApp({ portal, ...flight, environment: 'staging' });
  const prod = await app.addNamespace({
    environment: 'prod',
    labels: clusterLevel,
  });
  await letOwnersSign(app, prod.name);
  const cli = newCli();
  await cli.openTerminal();

  await cli.type(`breakglass targets ${app.name}`);
  await cli.shows('Run: breakglass login');
  await cli.type(`breakglass login ${portal.url}`);
  await signIn(page, app.owner, { portal });
  await page.goto(await cli.opened());
  await page.getByRole('button', { name: 'Authorize' }).click();
  await cli.shows(`signed in to ${portal.url} as ${app.owner.name}.`);

  await cli.type(
    'clear; source <(breakglass completion bash); modes=$(stty -g)',
  );
  await cli.tmux('send-keys', '-l', `breakglass deb\t${app.name} --env sta\t`);
  await cli.shows(`breakglass debug ${app.name} --env staging`);
  await cli.tmux('send-keys', 'C-u');

  for (const environment of ['staging', 'prod']) {
    await cli.tmux('resize-window', '-x', '120', '-y', '40');
    await cli.type(
      `clear; breakglass debug ${app.name} --env ${environment} --reason '${REASON}'`,
    );
    if (environment === 'prod')
      await answer(app, app.owner, (await cli.opened()).slice(-36), 'attest');
    const id = await awaitedId(cli);
    await answer(app, app.teammate, id, 'approve');
    await cli.shows(prompt);
    await expect
      .poll(() => cli.tmux('display', '-p', '#T'))
      .toMatch(/^1\d:\d\d left/);

    await cli.type(`printf '\\e]52;c;aGk=\\a\\e]2;evil\\a'; vi $TMPDIR/note`);
    await cli.shows(/^~\s*\n~/);
    await cli.tmux('send-keys', 'ibefore', 'Escape');
    await cli.tmux('resize-window', '-x', '100', '-y', '30');
    await expect(async () => {
      await cli.type(':set columns? lines?');
      await cli.shows(/lines=\d+\s+Press ENTER/);
      expect(await cli.screen()).toMatch(/columns=100\s+lines=30\s+Press/);
    }).toPass();
    await cli.tmux('send-keys', 'Enter');
    await cli.shows(firstLineIsBack);

    await portal.backend.kill();
    await cli.shows('Reconnecting');
    await portal.backend.start();
    await cli.shows('Reconnected');
    await cli.shows(firstLineIsBack);
    await cli.tmux('send-keys', 'A and after', 'Escape');
    await cli.type(':wq');
    await cli.shows(prompt);
    await cli.type('cat $TMPDIR/note');
    await cli.shows(/^before and after/);

    await cli.type(`printf '\\e[?1049;1003h\\e[?25l'; exit 3`);
    await cli.shows('The shell exited.');
    await cli.type(
      'echo "status $?"; [ $modes = $(stty -g) ] && echo restored',
    );
    await cli.shows(/^status 3\s+restored/);
    expect(
      await cli.tmux(
        'display',
        '-p',
        '#{alternate_on}#{mouse_any_flag}#{cursor_flag}',
      ),
    ).toMatch(/^001/);
    expect(await ownerOf(app).reaches(id, 'ended')).toMatchObject({
      via: 'cli',
      exitCode: 3,
      approver: app.teammate.ref,
      approval: environment === 'prod' ? 'cluster' : 'portal',
    });
  }

  await cli.type('clear; breakglass logout; breakglass sessions');
  await cli.shows(/You are signed out[^]*Run: breakglass login/);
});

test('a session can be left and taken up again, and a signal restores the terminal', async ({
  app,
  newCli,
}) => {
  const cli = newCli(app);
  await cli.openTerminal();
  await cli.type(
    `modes=$(stty -g); breakglass debug ${app.name} -r '${REASON}'`,
  );
  await cli.shows(prompt);
  await cli.type('kept=$((6*7))');
  await cli.tmux('send-keys', '~', '+');
  await cli.shows(/The session now has 2\d:\d\d left/);
  await cli.tmux('send-keys', '~', '.');
  await cli.shows('Go back with');
  const [, id] = /attach (\w+)/.exec(await cli.screen())!;

  await cli.type(`clear; sh -c 'echo $$ >pid; exec breakglass attach ${id}'`);
  await cli.shows(prompt);
  await cli.type(`printf '\\e[?1049h'; echo "kept $kept"`);
  await cli.shows('kept 42');
  await cli.tmux('run-shell', `kill $(cat ${cli.home}/pid)`);
  await cli.shows('Go back with');
  await cli.type('echo "status $?"; [ $modes = $(stty -g) ] && echo restored');
  await cli.shows(/^status 143\s+restored/);
  expect(await cli.tmux('display', '-p', '#{alternate_on}')).toMatch(/^0/);

  await cli.type(
    `clear; breakglass run ${id} -- printf 'a\\e]2;evil\\a\\e[6n\\e[?1003hb\\n'; breakglass run ${id} -- echo lost >/dev/full; echo "status $?"`,
  );
  await cli.shows(/^ab\s+error: ENOSPC.*\s+status 125\s+laptop\$$/);
  expect(await cli.tmux('display', '-p', '#{mouse_any_flag} #T')).toMatch(
    /^0 (?!evil)/,
  );

  const list = async () => `${(await cli.run(['sessions', '--open'])).stdout}`;
  expect(await list()).toMatch(new RegExp(`^${id} +active +${app.name}`, 'm'));
  expect((await cli.run(['end', id])).status).toBe(0);
  expect(await list()).toBe('');
});

test(
  'the browser gives the second factor, and leaves the shell to the command line',
  { tag: '@full' },
  async ({ newApp, newCli, visit }) => {
    const app = await newApp({ labels: clusterLevel });
    await letOwnersSign(app, app.namespace);
    const cli = newCli(app);
    await cli.openTerminal();
    await cli.type(`breakglass debug ${app.name} --downloads -r '${REASON}'`);
    const { pathname } = new URL(await cli.opened());
    const owner = await visit(app.owner, pathname);
    await signFor(await popupOf(owner, 'Sign in to confirm'), app.owner.name);
    await answer(app, app.teammate, await awaitedId(cli), 'approve');
    await cli.shows(prompt);
    await owner.shows('Open on your command line', 'used-elsewhere');
    await cli.type('echo still $((6*7))');
    await cli.shows('still 42');
    const id = pathname.slice(-36);
    const copied = await cli.run(['cp', `${id}:/etc/passwd`, '-']);
    expect(`${copied.stdout}`).toContain('root:');

    await owner.button('Open the terminal here').click();
    await cli.shows('opened somewhere else');
  },
);

test('more keeps the shell open while its request waits, and ~> goes over to the new one, in a pod whose processes both can see', async ({
  newApp,
  newCli,
}) => {
  const app = await newApp(flight);
  const cli = newCli(app);
  await cli.openTerminal();
  await cli.type(
    `breakglass debug ${app.name} --live --process-access -r '${REASON}'`,
  );
  const first = await awaitedId(cli);
  await answer(app, app.teammate, first, 'approve');
  await cli.shows(prompt);
  await cli.type('sleep 600 & kept=yes');
  await cli.tmux('send-keys', '~');
  await cli.tmux('send-keys', '.');
  await cli.shows('The session waits');

  await cli.type(`clear; breakglass more ${first.slice(0, 8)} -d db.data:5432`);
  await cli.shows('waits for another owner');
  await cli.type('echo "kept: $kept"');
  await cli.shows('kept: yes');
  const { items } = await ownerOf(app).get<{ items: Session[] }>(
    '/sessions?state=requested',
  );
  expect(items).toMatchObject([
    { replaces: first, processAccess: true, mode: 'live' },
  ]);
  await answer(app, app.teammate, items[0].id, 'approve');
  await cli.shows('~> goes over');
  await cli.tmux('send-keys', '~');
  await cli.tmux('send-keys', '>');
  await cli.shows('The requester went on in a new session');
  await ownerOf(app).reaches(first, 'ended');
  await cli.shows(prompt);
  await cli.type(
    'pg_isready -h db.data; echo "app $APP_PID, $(pgrep -c sleep) left"',
  );
  await cli.shows(/accepting connections\napp 1, 0 left/);
  await cli.type('exit 3');
  await cli.shows('The shell exited');
  expect((await ownerOf(app).reaches(items[0].id, 'ended')).pod).toBe(app.pod);
});
