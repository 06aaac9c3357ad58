import { BUSYBOX_IMAGE } from 'lab';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { stayingPods } from '../support/namespace.ts';
import { signIn } from '../support/portal.ts';
import { DebugPages, debugTab } from './DebugPages.ts';

test(
  'a Flight request waits with its reason as plain text, blocks a second one, and can be cancelled',
  { tag: '@full' },
  async ({ page, newApp }) => {
    const app = await newApp({ labels: { 'hangar.io/tier': 'flight' } });
    const reason =
      '<img src=x onerror="document.title=1"> [a](https://example.com) **注文** 🙂\n=cmd() @channel';
    const pages = new DebugPages(page);
    await signIn(page, app.owner, { path: debugTab(app) });

    await pages.submit('Ask for approval', 'short');
    await expect(
      page.getByText('Say why, in 10 to 2,000 characters.'),
    ).toBeVisible();
    await pages.submit('Ask for approval', reason);
    const waiting = page.getByRole('region', { name: 'Waiting for approval' });
    await expect(waiting).toContainText(/It lapses in (30|29):\d\d/);
    const shown = page.getByRole('definition').first();
    expect(await shown.textContent()).toBe(reason);
    await expect(shown.locator('*')).toHaveCount(0);

    await pages.link('All sessions').click();
    await expect(page.getByRole('row', { name: app.name })).toContainText(
      reason,
    );

    await page.goto(debugTab(app));
    await expect(page.getByRole('form')).toContainText(
      'You have a waiting request',
    );
    await expect(pages.button('Ask for approval')).toBeDisabled();
    await page
      .getByRole('form')
      .getByRole('link', { name: 'Go to your session' })
      .click();
    await pages.button('Cancel request').click();
    await expect(page.getByText('The request was cancelled')).toBeVisible();
  },
);

test(
  'a pod whose image changes before Start leads to the same request for a current one',
  { tag: '@full' },
  async ({ page, newApp }) => {
    const app = await newApp({ replicas: 2 });
    const { namespace } = app;
    const pages = new DebugPages(page);
    await signIn(page, app.owner, { path: debugTab(app) });
    await page.route(
      '**/sessions/*/start',
      async route => {
        await kubectl(
          ['set', 'image', `pod/${app.pod}`, `web=${BUSYBOX_IMAGE}`],
          { namespace },
        );
        const response = await route.fetch();
        await kubectl(['delete', 'pod', app.pod], { namespace });
        await route.fulfill({ response });
      },
      { times: 1 },
    );

    await pages.choose(app.pod);
    await pages.submit();
    await expect.poll(() => stayingPods(namespace)).not.toContain(app.pod);
    await pages.link('Ask again for a current pod').click();
    await expect(page.getByText(`${app.pod} is gone, so`)).toBeVisible();
    await pages.button('Start session').click();
    await pages.waitForPrompt();
    await pages.end();
  },
);

test('an outsider gets an explanation, and neither a form nor an error', async ({
  page,
}) => {
  await signIn(page, 'outsider', { path: debugTab({ name: 'shop' }) });
  await expect(
    page.getByText("Debugging is for this component's owners"),
  ).toBeVisible();
  await expect(page.getByRole('form')).toHaveCount(0);
  await expect(new DebugPages(page).alert).toHaveCount(0);
});
