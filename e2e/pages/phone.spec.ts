import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import { debugTab } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { flight, test } from './people.ts';

const phone = { width: 390, height: 740 };

test(
  'on a phone, an approver can read the notification, and sees a failure and a lost race by the buttons',
  { tag: '@full' },
  async ({ newApp, visit }) => {
    const app = await newApp(flight);
    const { id } = await ownerOf(app).post('/sessions', requestFor(app));
    const teammate = await visit(app.teammate, '/notifications');
    const { page } = teammate;
    await page.setViewportSize(phone);

    const link = page.getByRole('link', {
      name: `${app.owner.name} asks to debug`,
    });
    await expect(link).toBeInViewport({ ratio: 1 });
    expect((await link.boundingBox())!.width).toBeGreaterThan(phone.width / 2);
    await link.click();

    await page.getByRole('textbox', { name: 'Note' }).fill('Go ahead');
    await page.route('**/approve', route => route.abort(), { times: 1 });
    await teammate.button('Approve').click();
    await expect(
      page.getByRole('alert').filter({ hasText: 'The portal did not answer' }),
    ).toBeInViewport();
    await expect(teammate.button('Approve')).toBeInViewport();

    await page.route('**/approve', async route => {
      await new Client(app.admin).post(`/sessions/${id}/deny`);
      await route.continue();
    });
    await teammate.button('Approve').click();
    await expect(
      page.getByText(`${app.admin.name} denied it first`),
    ).toBeInViewport();
    await expect(page.getByRole('textbox', { name: 'Note' })).toHaveValue(
      'Go ahead',
    );
  },
);

test(
  'on a phone, sixty pods take less than a screen, with the chosen one in view',
  { tag: '@full' },
  async ({ app, visit }) => {
    const owner = await visit(app.owner, '/breakglass');
    const { page } = owner;
    await page.setViewportSize(phone);
    await page.route('**/targets?*', async route => {
      const json = await (await route.fetch()).json();
      const { pods } = json.environments[0];
      for (let index = 0; index < 59; index++)
        pods.unshift({
          ...pods[0],
          name: `api-${index}`,
          workload: { kind: 'Deployment', name: 'api' },
          ready: false,
        });
      await route.fulfill({ json });
    });
    await page.goto(debugTab(app));

    const pods = page.getByRole('radiogroup', { name: 'Pod' });
    await pods.scrollIntoViewIfNeeded();
    expect((await pods.boundingBox())!.height).toBeLessThan(phone.height);
    await expect(pods.locator('label').getByText(app.pod)).toBeInViewport();
    await expect(
      pods.getByRole('group', { name: 'Deployment web' }),
    ).toContainText(app.pod);
    await expect(owner.panel('Why?')).toContainText(app.pod);
    await inspect(page, 'form-many-pods', () => expect(pods).toBeVisible());
  },
);
