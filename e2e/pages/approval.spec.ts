import { ownerOf, requestFor } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { debugTab, REASON } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { flight, test } from './people.ts';

test('a teammate follows a notification and approves, and then plays what the requester did', async ({
  newApp,
  visit,
}) => {
  const app = await newApp(flight);
  const owner = await visit(app.owner, `${debugTab(app)}?preset=crash`);
  const destinations = owner.page.getByRole('textbox', {
    name: 'Destinations',
  });
  await inspect(owner.page, 'form', async () => {
    await destinations.fill('DB.data:5432');
    await expect(owner.panel('What this opens')).toContainText(
      'reaches only db.data:5432',
    );
    await expect(owner.button('Ask for approval')).toBeEnabled();
    await expect(owner.button('Break the glass')).toHaveCount(0);
  });
  await owner.submit('Ask for approval');
  await owner.shows('Waiting for approval', 'waiting');
  await expect(
    owner.button(/^(Approve|Start session|Break the glass)$/),
  ).toHaveCount(0);

  const teammate = await visit(app.teammate, '/notifications');
  await teammate.page
    .getByRole('link', { name: `${app.owner.name} asks to debug` })
    .click();
  const card = await teammate.shows(
    `${app.owner.name} asks for your approval`,
    'card',
  );
  for (const text of [
    REASON,
    app.pod,
    'lab.invalid/web:1',
    '15 minutes',
    'every key of the Secrets that the app mounts',
    'environment variables and files',
    'can run its programs under these same terms',
    'reaches only db.data:5432',
    'Ending it restarts nothing',
    'Backstage vouches',
    /It lapses in (30|2\d):\d\d/,
  ])
    await expect(card).toContainText(text);
  await card.getByRole('textbox', { name: 'Note' }).fill('Go ahead');
  await teammate.button('Approve').click();
  await teammate.shows(
    `Waiting for ${app.owner.name} to start`,
    'approved-other',
  );

  const ready = await owner.shows('Ready to start', 'approved');
  await expect(ready).toContainText(`Approved by ${app.teammate.name}`);
  await expect(ready).toContainText('Go ahead');
  await expect(ready.getByRole('timer')).toHaveText(/^(10|\d):\d\d$/);
  await owner.button('Start session').click();
  await owner.waitForPrompt();
  await owner.run('cat /mnt/app/etc/shop/config.json', '"port": 5423');
  await owner.run('pg_isready -h db.data -p 5423', 'no response');
  await owner.run('pg_isready -h db.data', 'accepting connections');
  await inspect(owner.page, 'terminal', () => owner.waitForPrompt());
  await owner.end();
  await expect(owner.link('Play the recording')).toBeVisible();
  await expect(owner.panel('Timeline').getByRole('listitem')).toContainText([
    `${app.owner.name} asked`,
    `${app.teammate.name} approved it.Go ahead`,
    `${app.owner.name} started`,
    `${app.owner.name} ended`,
    'The recording was sealed',
  ]);
  await owner.shows('The session has ended', 'ended');

  const summary = teammate.panel('What it did');
  await expect(summary.getByRole('link')).toHaveText([
    'bash',
    'cat',
    'pg_isready ×2',
    /^db.data:5432/,
    'connect to db.data:5423',
  ]);
  await summary.getByRole('link', { name: 'connect to' }).click();
  await expect(teammate.check('Hash')).toContainText('Passed');
  await expect(teammate.screen).toContainText('-p 5423');
  await expect(teammate.screen).not.toContainText('accepting');
  await inspect(teammate.page, 'player-activity', async () => {
    await teammate.page.getByRole('tab', { name: 'Activity' }).click();
    await expect(
      teammate.button(/Refused connect to db.data:5423/),
    ).toBeVisible();
    await teammate.button(/ pg_isready -h db.data$/).click();
    await expect(teammate.screen).toContainText('no response');
  });
  await teammate.seek('End');
  await expect(teammate.screen).toContainText('accepting connections');
});

test(
  'a request joins the queue by itself, and its denial shows the note as plain text',
  { tag: '@full' },
  async ({ newApp, visit }) => {
    const app = await newApp(flight);
    const note =
      '<img src=x onerror="document.title=1"> **注文** 🙂\nAsk for a copy instead.';
    const api = ownerOf(app);
    const earlier = await api.post('/sessions', requestFor(app));
    await api.post(`/sessions/${earlier.id}/cancel`);
    const teammate = await visit(app.teammate, '/breakglass');
    const queue = teammate.panel('Waiting for me');
    await inspect(teammate.page, 'overview-empty', async () => {
      await expect(queue).toContainText('No request waits');
    });
    await expect(teammate.panel('Locks')).toHaveCount(0);

    const { id } = await api.post(
      '/sessions',
      requestFor(app, { mode: 'live' }),
    );
    const owner = await visit(app.owner, `/breakglass/sessions/${id}`);
    await expect(owner.panel('Waiting for approval')).toBeVisible();
    await queue.getByRole('row', { name: app.name }).click();
    await expect(teammate.panel(/asks for your approval$/)).toContainText(
      `Ending it restarts ${app.pod}`,
    );
    await expect(
      teammate.panel(`Recent sessions of ${app.owner.name}`),
    ).toContainText('Cancelled');
    await teammate.page.getByRole('textbox', { name: 'Note' }).fill(note);
    await teammate.button('Deny').click();

    const denied = await owner.shows('The request was denied', 'denied');
    await expect(denied).toContainText(`Denied by ${app.teammate.name}`);
    expect(await denied.locator('bdi').textContent()).toBe(note);
    await expect(owner.link('Ask again')).toBeVisible();
    await expect(teammate.panel('The request was denied')).toBeVisible();
    await expect(teammate.link('Ask again')).toHaveCount(0);

    await test.step('the history finds it by a filter, which Back keeps', async () => {
      await teammate.link('All sessions').click();
      await teammate.page.getByRole('tab', { name: 'History' }).click();
      const rows = teammate
        .panel('Sessions')
        .getByRole('row', { name: app.name });
      await expect(rows).toHaveCount(2);
      await teammate.page.getByRole('button', { name: 'State' }).click();
      await teammate.page.getByRole('option', { name: 'Denied' }).click();
      await expect(rows).toHaveText([/Denied/]);
      await inspect(teammate.page, 'history', () =>
        expect(rows).toHaveCount(1),
      );
      await rows.click();
      await expect(teammate.panel('The request was denied')).toBeVisible();
      await teammate.page.goBack();
      await expect(rows).toHaveText([/Denied/]);
      await teammate.page
        .getByRole('textbox', { name: 'Requester' })
        .fill(app.teammate.name);
      await expect(teammate.panel('Sessions')).toContainText(
        'No session that you may see matches.',
      );
    });
  },
);

test(
  'the form warns when nobody else could approve, and the request lapses',
  { tag: '@full' },
  async ({ newPortal, newApp, visit }) => {
    const portal = await newPortal({
      pages: true,
      config: {
        glidepath: {
          breakglass: {
            adminGroups: ['group:default/nobody'],
            clocks: { request: '3s' },
          },
        },
      },
    });
    const app = await newApp({ ...flight, portal });
    await kubectl([
      'annotate',
      'namespace',
      app.namespace,
      `hangar.io/owner=${app.owner.ref}`,
    ]);
    const owner = await visit(app.owner, debugTab(app), portal);
    await inspect(owner.page, 'form-nobody', async () => {
      await expect(
        owner.page.getByText('Nobody else could approve this'),
      ).toBeVisible();
    });
    await owner.submit('Ask for approval');
    await expect(
      await owner.shows('The request lapsed', 'lapsed'),
    ).toContainText('Nobody answered in time.');
    await owner.link('Ask again').click();
    await expect(
      owner.page.getByRole('textbox', { name: 'Reason' }),
    ).toHaveValue(REASON);
  },
);
