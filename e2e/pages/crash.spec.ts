import { PYTHON_IMAGE } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { containerReaches, podOf } from '../support/pods.ts';
import { signIn } from '../support/portal.ts';
import { DebugPages, debugTab } from './DebugPages.ts';

test('a failing init container: the form offers the held copy, and the page shows the crash beside the shell', async ({
  page,
  newApp,
}) => {
  const rates = {
    name: 'rates',
    image: PYTHON_IMAGE,
    env: [{ name: 'CURRENCY', value: '<b>XXX</b>' }],
  };
  const app = await newApp({
    podSpec: podOf({}, { initContainers: [rates] }),
    until: 'created',
  });
  await containerReaches(app, 'rates', {
    state: { waiting: { reason: 'CrashLoopBackOff' } },
  });
  const pages = new DebugPages(page);
  await signIn(page, app.owner, { path: `${debugTab(app)}?preset=dump` });

  await expect(page.getByText('This would be refused')).toBeVisible();
  await pages.shows('Why?', 'held-copy-offered');
  await pages.button('Use a held copy').dblclick();
  await expect(page.getByText('This would be refused')).toBeHidden();
  await expect(
    page.getByRole('checkbox', { name: 'Hold the app' }),
  ).toBeChecked();

  await expect(pages.button(/Container$/)).toContainText(
    'rates (init container',
  );
  await pages.choose('Find out why it crashes');
  const runAs = page.getByRole('textbox', { name: 'Run as' });
  await runAs.fill('0:0');
  await pages.submit();
  await expect(page.getByText('Neither may be 0')).toBeVisible();
  await runAs.fill(' 1000:1000 ');
  await expect(pages.panel('What this opens')).toContainText(
    'The shell runs as 1000:1000.',
  );
  await pages.submit();
  await pages.waitForPrompt();

  const log = await pages.shows('Log of rates', 'crash');
  await expect(log).toContainText("KeyError: '<b>XXX</b>'");
  await expect(log.getByRole('group').first()).toBeInViewport();
  await pages.screen.click({ force: true });
  await pages.run('app python3 -c "import os; print(os.getuid() + 1)"', '1001');
  await pages.end();
  await expect(pages.panel('Timeline')).toContainText(
    "read the container's log",
  );
});
