import { Client } from '../api/Client.ts';
import { createHash } from 'node:crypto';
import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { signIn } from '../support/portal.ts';
import { DebugPages, REASON } from './DebugPages.ts';

test('an owner debugs a copy and then the live pod, and plays the recording with a matching hash', async ({
  page,
  app,
}) => {
  const pages = new DebugPages(page);
  const podNames = async () =>
    (await listPods(app.namespace)).map(pod => pod.metadata?.name);

  await test.step('a copy, from the card, reads the config and cannot write', async () => {
    await signIn(page, app.owner, {
      path: `/catalog/default/component/${app.name}`,
    });
    await pages.link('Read the config it got').click();
    await expect(page.getByText('Sensitive', { exact: true })).toBeVisible();
    await pages.submit();
    await pages.waitForPrompt();
    await pages.run('cat /mnt/app/etc/shop/config.json', '"port": 5423');
    await pages.run('touch /file', 'Read-only file system');
    await pages.end();
    await expect.poll(podNames).toEqual([app.pod]);
  });

  await test.step('asked again with more, a live session sees the process', async () => {
    await pages.link('Ask again with more').click();
    await expect(page.getByRole('textbox', { name: 'Reason' })).toHaveValue(
      REASON,
    );
    await expect(
      page.getByRole('checkbox', { name: 'Volume access' }),
    ).toBeChecked();
    await pages.choose(/^Live/);
    await pages.choose('Process access');
    await pages.button('Start session').click();
    await pages.waitForPrompt();
    await pages.run('ps -eo uid,args', /1234 \/web/);
    await pages.run('touch /file', 'Read-only file system');

    const timer = pages.banner.getByRole('timer');
    await expect(timer).toHaveText(/^1[345]:\d\d left$/);
    await pages.button(/^Extend/).click();
    await expect(timer).toHaveText(/^2\d:\d\d left$/);
    await expect(pages.button(/^Extend/)).toBeHidden();
    await pages.run('echo focused$((1+1))', 'focused2');
    await pages.end();
    await expect.poll(podNames).not.toContain(app.pod);
  });

  await test.step('the recording plays, and downloads as the file that was hashed', async () => {
    await pages.link('Play the recording').click();
    await expect(pages.check('Hash')).toContainText('Passed');
    await expect(pages.screen).toContainText(/1234 \/web/);

    const file = await pages.download('Cast');
    await expect(
      page.getByText(createHash('sha256').update(file).digest('hex')),
    ).toBeVisible();
  });

  await pages.link('All sessions').click();
  await expect(
    page.getByRole('row', { name: `${app.name} in dev` }),
  ).toHaveCount(2);
});

test(
  'a live pod is kept when the user says so at End, after a change of mind that leaves the keys to the terminal',
  { tag: '@full' },
  async ({ page, app }) => {
    const pages = new DebugPages(page);
    await signIn(page, app.owner, {
      path: `/catalog/default/component/${app.name}`,
    });
    await pages.link('Diagnose a connection').click();
    await pages.submit();
    await pages.waitForPrompt();
    await pages.button('End').click();
    await pages.button('Keep it open').click();
    await expect(page.locator('.xterm textarea')).toBeFocused();
    await pages.run('curl -s 127.0.0.1:8080', 'Welcome to the shop');
    await pages.end({ restart: false });

    const pods = await listPods(app.namespace);
    expect(
      pods.map(({ metadata }) => [metadata?.name, metadata?.deletionTimestamp]),
    ).toEqual([[app.pod, undefined]]);
  },
);

test('on Ground, asking for more from a copy opens the new shell at once, and the next request can be denied beside it', async ({
  page,
  newApp,
}) => {
  const app = await newApp({ metadata: () => ({ tags: ['payments'] }) });
  const pages = await DebugPages.withShell(page, app);
  async function askFor(term: string) {
    await pages.button('Ask for more').click();
    await pages.choose(term);
    await page
      .getByRole('dialog')
      .getByRole('button', { name: 'Start new shell' })
      .dblclick();
  }
  const first = page.url();
  await askFor('Volume access');
  await expect(page).not.toHaveURL(first);
  await pages.waitForPrompt();
  await pages.run('cat /mnt/app/etc/shop/config.json', '"port": 5423');

  // The demo's hook requires approval for this.
  await askFor('Downloads');
  await expect(page.getByText('Your request for more waits')).toBeVisible();
  const teammate = new Client(app.teammate);
  const { items } = await teammate.get('/sessions?state=requested');
  await teammate.post(`/sessions/${items[0].id}/deny`, { note: 'Use grep' });
  await expect(page.getByText('denied the request: Use grep')).toBeVisible();
  await pages.run('echo $((6 * 7))', '42');
  await pages.end();
});
