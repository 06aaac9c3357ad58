import { localUrl, requireLab } from 'lab';
import { createHash } from 'node:crypto';
import { type DebugPages, debugTab, REASON } from '../pages/DebugPages.ts';
import { test } from '../pages/people.ts';
import { samples } from '../policies/objects.ts';
import { expect } from '../support/fixtures.ts';
import { labPortal } from '../support/portal.ts';
import { common } from './common.ts';
import { photograph, popupOf, signFor } from './signFor.ts';

const approvalPage = `${localUrl(requireLab().approvePort)}/`;
const levels = [
  ['canary', 'The step-up level: the identity provider vouches'],
  ['prod', 'The cluster level: the cluster itself checks'],
] as const;

async function openForm(pages: DebugPages, environment: string): Promise<void> {
  await pages.navigate(debugTab({ name: 'shop' }));
  await pages.choose(new RegExp(`^${environment}`));
}

test('an approval goes through on shop-canary in a popup, and on shop-prod by a redirect', async ({
  visit,
}) => {
  test.setTimeout(360_000);
  const [developer, teammate] = await Promise.all([
    visit('developer', '/breakglass'),
    visit('teammate', '/breakglass'),
  ]);
  for (const [environment, level] of levels) {
    await openForm(developer, environment);
    await developer.submit('Ask for approval');
    if (environment === 'canary')
      await developer.shows('Confirm that it is you', 'unproved');
    const popup = await popupOf(developer, 'Sign in to confirm');
    for (const text of [
      'Confirm your request',
      'developer@example.com',
      `shop-${environment}`,
      '15 minutes',
      REASON,
    ])
      await expect(popup.getByRole('main')).toContainText(text);
    await signFor(popup, 'developer', { mistype: environment === 'canary' });
    await expect(developer.panel('Waiting for approval')).toBeVisible();
    expect(popup.isClosed()).toBe(true);

    await teammate.navigate(developer.page.url());
    await teammate.page.getByRole('textbox', { name: 'Note' }).fill('Go ahead');
    await photograph(teammate.page, 'card-with-sign-in');
    if (environment === 'canary') {
      await signFor(await popupOf(teammate, 'Sign in to approve'), 'teammate');
    } else {
      await teammate.page.setViewportSize({ width: 390, height: 800 });
      await teammate.page.evaluate(() => void (window.open = () => null));
      await teammate.button('Sign in to approve').click();
      await expect(
        teammate.page.getByRole('heading', { name: 'Approve a session' }),
      ).toBeVisible();
      await photograph(teammate.page, 'approval-page');
      await signFor(teammate.page, 'teammate');
    }
    await expect(
      teammate.panel('Waiting for developer to start'),
    ).toContainText('Go ahead');
    expect(teammate.page.url()).toBe(developer.page.url());

    await developer.button('Start session').click();
    await developer.waitForPrompt();
    await developer.run('echo $((6 * 7))', '42');
    await developer.end();
    await expect(developer.panel('Details')).toContainText(level);
    await expect(developer.panel('Details')).toContainText(
      'teammate@example.com signed in to approve',
    );
    await photograph(developer.page, 'level-that-held');
  }
});

test(
  'a broken glass goes through on shop-canary and shop-prod',
  { tag: '@full' },
  async ({ visit }) => {
    const admin = await visit('admin', '/breakglass');
    for (const [environment, level] of levels) {
      await openForm(admin, environment);
      await admin.submit('Break the glass');
      await admin.button('Alert everyone and start').click();
      const popup = await popupOf(admin, 'Sign in to confirm');
      await expect(popup.getByRole('main')).toContainText(
        'alone, with no second person',
      );
      await photograph(popup, 'approval-page-glass');
      await signFor(popup, 'admin');
      await admin.waitForPrompt();
      await admin.end();
      await expect(admin.panel('Details')).toContainText(level);
      await expect(admin.panel('Details')).toContainText(
        'admin@example.com signed in to break the glass',
      );
    }
  },
);

test('the approval page shows only what is signed, in no frame, and gives its token to the portal alone', async ({
  page,
}) => {
  const reason = '<img src=x onerror=alert(1)> \u202eis text';
  const statement = common.writeStatement({
    act: 'approve',
    terms: {
      ...samples.sampleTerms,
      volumeAccess: true,
      reason: createHash('sha256').update(reason).digest('hex'),
    },
  });
  const address = (asked = {}) =>
    common.approvalPageUrl(
      approvalPage,
      { statement, reason, ...asked },
      'popup',
    );
  // A change of fragment alone would not load the page again.
  const load = async (url: string) => {
    await page.goto('about:blank');
    await page.goto(url);
  };
  const back = page.getByRole('link', { name: 'Back to the portal' });
  const refuses = async (url: string, words: string) => {
    await load(url);
    await expect(page.getByRole('alert')).toContainText(words);
    await expect(page.getByRole('button')).toHaveCount(0);
    await expect(back).toHaveAttribute('href', `${labPortal.url}/breakglass`);
  };
  await refuses(
    address({ reason: 'Another reason' }),
    'not the one that they name',
  );
  await refuses(
    address({ statement: `${statement};mode=live` }),
    'holds no terms',
  );
  await refuses(
    `${approvalPage}?code=planted&state=planted`,
    'did not begin on this page',
  );

  await page.route('**/.well-known/**', route => route.abort());
  await load(address());
  await page.getByRole('button', { name: /^Sign in to/ }).click();
  await expect(page.getByRole('alert')).toContainText(
    `does not allow requests from ${new URL(approvalPage).origin}`,
  );
  await expect(back).toHaveAttribute(
    'href',
    `${labPortal.url}/breakglass/sessions/${samples.sampleTerms.session}`,
  );
  await photograph(page, 'approval-page-failure');
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.locator('.reason')).toHaveText(reason);
  await page.unrouteAll();

  await page.route('**/config.json', async route =>
    route.fulfill({
      json: { ...(await (await route.fetch()).json()), maxAge: 1 },
    }),
  );
  await load(address());
  const asked = page.waitForRequest(/max_age=/);
  await page.getByRole('button', { name: /^Sign in to/ }).click();
  expect(new URL((await asked).url()).searchParams.get('max_age')).toBe('1');
  await page.waitForURL(url => url.origin !== new URL(approvalPage).origin);
  await page.unrouteAll();

  // Another origin of the lab stands for a hostile site.
  await page.goto(
    `${localUrl(requireLab().providerPort)}/.well-known/openid-configuration`,
  );
  expect(
    (await fetch(approvalPage)).headers.get('content-security-policy'),
  ).toBe("frame-ancestors 'none'");
  await page.route(approvalPage, async route => {
    const body = await (await fetch(approvalPage)).text();
    await route.fulfill({ body, contentType: 'text/html' });
  });
  await page.evaluate(
    src =>
      document.body.append(
        Object.assign(document.createElement('iframe'), { src }),
      ),
    address(),
  );
  await expect(
    page.frameLocator('iframe').getByRole('alert'),
    'on a host that sends no such header',
  ).toContainText('inside another');
  await page.unrouteAll();

  const [popup] = await Promise.all([
    page.waitForEvent('popup'),
    page.evaluate(url => {
      window.addEventListener('message', () => (document.title = 'heard'));
      window.open(url);
    }, address()),
  ]);
  await expect(popup.locator('.reason')).toHaveText(reason);
  await expect(popup.getByRole('main')).toContainText(
    'every key of its mounted Secrets',
  );
  await signFor(popup, 'teammate');
  await popup.waitForURL(url => url.origin === labPortal.url, {
    waitUntil: 'commit',
  });
  expect(await page.title()).not.toBe('heard');
});
