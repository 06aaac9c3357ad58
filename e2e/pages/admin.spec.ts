import { randomUUID } from 'node:crypto';
import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import { debugTab } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { flight, test } from './people.ts';

test('an admin whom nobody answers breaks the glass, everyone hears, and an owner signs off after playing it', async ({
  newApp,
  visit,
}) => {
  test.slow();
  const app = await newApp(flight);
  const admin = await visit(app.admin, debugTab(app));
  await inspect(admin.page, 'form-admin', async () => {
    await admin.submit('Break the glass', 'short');
    await expect(admin.page.getByText('Say why, in 10')).toBeVisible();
    await expect(admin.page.getByRole('dialog')).toHaveCount(0);
  });
  await admin.submit('Ask for approval');

  await admin.shows('Waiting for approval', 'waiting-admin');
  const confirmation = admin.page.getByRole('dialog');
  await inspect(admin.page, 'glass-confirmation', async () => {
    await admin.button('Break the glass').click();
    await expect(confirmation).toContainText(
      'Every user of this portal gets a critical notification',
    );
    await expect(confirmation).toContainText('A review follows');
    await expect(confirmation).toContainText(
      /Your waiting request .* is cancelled/,
    );
  });
  const breaks: string[] = [];
  admin.page.on('request', request => {
    if (request.postData()?.includes('breakGlass')) breaks.push(request.url());
  });
  await admin.button('Alert everyone and start').dblclick();
  await admin.waitForPrompt();
  expect(breaks).toHaveLength(1);
  await admin.run(': >/etc/new; echo seen$((1+1))', 'seen2');
  await admin.end();
  await expect(admin.link('Play the recording')).toBeVisible();
  await expect(admin.panel('A review is due')).toContainText(
    'Another owner or admin must review it',
  );

  await test.step('the alarm leads an outsider to an explanation', async () => {
    const outsider = await visit('outsider', '/notifications');
    await outsider.page
      .getByRole('link', { name: `${app.admin.name} is breaking the glass` })
      .click();
    await expect(
      await outsider.shows('This session is not open to you', 'not-open'),
    ).toContainText('you need do nothing');
    await outsider.page.goto(`/breakglass/sessions/${randomUUID()}`);
    await outsider.shows('There is no such session', 'no-session');
    await outsider.page.close();
  });

  const owner = await visit(app.owner, '/breakglass');
  const due = owner.panel('Reviews due').getByRole('row', { name: app.name });
  await inspect(owner.page, 'overview-review', async () => {
    await expect(due).toBeVisible();
  });
  await due.click();
  await owner.shows('A review is due', 'review-due');
  await expect(owner.button('Sign off')).toHaveCount(0);
  await expect(owner.panel('Timeline')).toContainText(
    'may not see it: outsider.',
  );

  // The player's clock stands still, so that it cannot reach the end by itself.
  await owner.page.clock.install();
  await owner.page.clock.pauseAt(Date.now() + 60_000);
  await owner.link('Play and review').click();
  await expect(async () => {
    // An answer reaches the page by a timer.
    await owner.page.clock.runFor(1);
    await expect(owner.button('Sign off')).toBeDisabled({ timeout: 250 });
  }).toPass({ timeout: 30_000 });
  await owner.page.clock.resume();
  await inspect(owner.page, 'review', async () => {
    await expect(owner.panel('A review is due')).toContainText(
      /Programs.*Refused.*create \/etc\/new/,
    );
    await owner.seek('End');
    await expect(owner.screen).toContainText('seen2');
    await owner.button('Sign off').click();
    await expect(owner.page.getByText('A verdict needs a note.')).toBeVisible();
  });
  await owner.page
    .getByRole('textbox', { name: 'What did you see?' })
    .fill('One echo, and nothing else.');
  await owner.button('Sign off').click();
  await expect(owner.panel('Review')).toContainText(
    `${app.owner.name} signed off`,
  );
  await expect(await admin.shows('Review', 'reviewed')).toContainText(
    'One echo, and nothing else.',
  );
});

test(
  'a broken glass that never started is reviewed with nothing to play',
  { tag: '@full' },
  async ({ newApp, visit }) => {
    const app = await newApp(flight);
    const admin = new Client(app.admin);
    const { id } = await admin.post(
      '/sessions',
      requestFor(app, { breakGlass: true }),
    );
    await admin.post(`/sessions/${id}/cancel`);

    const owner = await visit(app.owner, `/breakglass/sessions/${id}`);
    await expect(owner.panel('A review is due')).toContainText(
      'no recording to play',
    );
    await expect(owner.button('Sign off')).toBeEnabled();
    await owner.page
      .getByRole('textbox', { name: 'What did you see?' })
      .fill('There was no incident.');
    await owner.button('Raise a concern').click();
    await expect(await owner.shows('Review', 'concern')).toContainText(
      'raised a concern',
    );
  },
);

test(
  'an admin ends a session while its user types',
  { tag: '@full' },
  async ({ app, visit }) => {
    const owner = await visit(app.owner, `${debugTab(app)}?preset=connection`);
    await owner.submit();
    await owner.waitForPrompt();

    const admin = await visit(app.admin, '/breakglass?view=open');
    await admin.panel('Sessions').getByRole('row', { name: app.name }).click();
    await admin.shows(`In use by ${app.owner.name}`, 'in-use');
    await inspect(admin.page, 'end-confirmation', async () => {
      await admin.button('End').click();
      await expect(admin.page.getByRole('dialog')).toContainText(
        `End ${app.owner.name}'s session?`,
      );
      await expect(admin.page.getByRole('checkbox')).toHaveCount(0);
    });

    await owner.page.keyboard.type('echo typing');
    await expect(owner.screen).toContainText('echo typing');
    const typing = (async () => {
      while (await owner.screen.isVisible())
        await owner.page.keyboard.type('g', { delay: 100 });
    })();
    await admin.button('End session').click();
    await typing;
    await expect(
      await owner.shows('The session has ended', 'terminated'),
    ).toContainText('An admin ended the session.');
    await expect(owner.panel('Timeline')).toContainText(
      `${app.admin.name} ended it.`,
    );
  },
);

test(
  'a lock stops a waiting request and refuses the next, until it is lifted',
  { tag: '@full' },
  async ({ newApp, visit }) => {
    const app = await newApp(flight);
    const reason = 'A <b>stolen</b> laptop';
    const { id } = await ownerOf(app).post('/sessions', requestFor(app));
    const owner = await visit(app.owner, `/breakglass/sessions/${id}`);
    const admin = await visit(app.admin, '/breakglass');

    const name = admin.page.getByRole('textbox', { name: 'User name' });
    await inspect(admin.page, 'lock-form', async () => {
      await admin.button('Add a lock').click();
      await name.fill('no-such-person');
      await admin.submit('Lock', reason);
      await expect(admin.page.getByRole('dialog')).toContainText(
        'The catalog has no user',
      );
    });
    await name.fill(app.owner.name);
    await admin.button('Lock').click();
    const lock = admin
      .panel('Locks')
      .getByRole('listitem')
      .filter({ hasText: app.owner.name });
    await expect(lock).toContainText(reason);
    await expect(admin.page.getByRole('dialog')).toHaveCount(0);
    await inspect(admin.page, 'locks', () => expect(lock).toBeVisible());

    await expect(
      await owner.shows('The request was cancelled', 'locked'),
    ).toContainText(reason);
    await inspect(owner.page, 'locked-out', async () => {
      await expect(
        owner.page.getByText('You are locked out of break-glass'),
      ).toBeVisible();
      await expect(owner.link('Ask again')).toHaveCount(0);
    });

    await lock.getByRole('button').click();
    await admin.button('Lift the lock').click();
    await expect(lock).toHaveCount(0);
    await owner.link('Ask again').click();
    await owner.button('Ask for approval').click();
    await owner.button('Cancel request').click();
    await expect(owner.panel('The request was cancelled')).toBeVisible();
  },
);
