// Retakes the manual's pictures on the demo portal of a lab that has just started. See docs/contributing/releasing.md.
import { spawn } from 'node:child_process';
import { chromium, expect, type Page } from '@playwright/test';
import { fetchToken, findChromium, inCheckout } from 'lab';
import { DebugPages, debugTab } from '../pages/DebugPages.ts';
import { labPortal, signIn } from '../support/portal.ts';

const shop = debugTab({ name: 'shop' });
const browser = await chromium.launch({ executablePath: findChromium() });

async function visit(person: string, path: string): Promise<DebugPages> {
  const page = await browser.newPage({
    baseURL: labPortal.url,
    viewport: { width: 1280, height: 800 },
  });
  await signIn(page, person, { path });
  return new DebugPages(page);
}

/** With no size, it is as tall as the page. */
async function take(page: Page, name: string, size?: [number, number]) {
  const resize = async (width: number, height: number) => {
    await page.setViewportSize({ width, height });
    await page.waitForTimeout(1000);
  };
  await page.mouse.move(0, 0);
  await resize(...(size ?? [1280, 600]));
  if (!size)
    await resize(
      1280,
      await page.evaluate(() => document.documentElement.scrollHeight),
    );
  await page.evaluate(() => window.scrollTo(0, 0));
  await page.screenshot({ path: inCheckout('docs/images', `${name}.png`) });
}

/** The real command, in the terminal emulator that the page uses. */
async function commandLine(): Promise<void> {
  const page = await browser.newPage();
  const xterm = inCheckout('node_modules/@xterm/xterm');
  await page.setContent('<body style="margin:20px;background:#15191e">');
  await page.addStyleTag({ path: `${xterm}/css/xterm.css` });
  await page.addScriptTag({ path: `${xterm}/lib/xterm.js` });
  await page.evaluate(`
    window.screen_ = new Terminal({ cols: 96, rows: 34, fontSize: 17, fontFamily: 'monospace', theme: { background: '#15191e' } });
    screen_.open(document.body)`);
  const show = (text: string) =>
    page.evaluate(`screen_.write(${JSON.stringify(text)})`);

  const command = `breakglass debug shop --env staging --reason 'Orders fail with a 503' --live --volume-access`;
  await show(`$ ${command}\r\n`);
  const child = spawn(
    'script',
    ['--quiet', '--command', `stty cols 96 rows 34; ${command}`, '/dev/null'],
    {
      env: {
        ...process.env,
        TERM: 'xterm-256color',
        BREAKGLASS_URL: labPortal.url,
        BREAKGLASS_TOKEN: await fetchToken(labPortal.url, 'developer'),
      },
    },
  );
  child.stdout.setEncoding('utf8').on('data', show);
  const { screen } = new DebugPages(page);
  await expect(screen).toContainText('/sessions/');

  const teammate = await visit('teammate', '/breakglass');
  await teammate.panel('Waiting for me').getByRole('row').last().click();
  await expect(teammate.button('Approve')).toBeVisible();
  await take(teammate.page, 'approval');
  await teammate.button('Approve').click();

  await expect(screen).toContainText(/debug \S+\$/, { timeout: 30_000 });
  child.stdin.write('jq .database /mnt/app/etc/shop/config.json\r');
  await expect(screen).toContainText('5423');
  await take(page, 'command-line', [1040, 720]);
  child.stdin.write('exit\r');
}

const developer = await visit('developer', `${shop}?preset=config`);
await developer.page
  .getByRole('textbox', { name: 'Reason' })
  .fill('Orders fail with a 503');
await take(developer.page, 'request');
await developer.choose(/^Live/);
await developer.submit('Start session', 'Orders fail with a 503');
await developer.page.setViewportSize({ width: 1040, height: 720 });
await developer.waitForPrompt();
await developer.run('jq .database /mnt/app/etc/shop/config.json', '5423');
await developer.run('touch /fix', 'Read-only');
await take(developer.page, 'terminal', [1040, 720]);
await developer.end({ restart: false });
await developer.link('Play the recording').click();
await expect(developer.check('Log inclusion')).toContainText('Passed', {
  timeout: 30_000,
});
await developer.seek('End');
await take(developer.page, 'player', [1280, 900]);

await commandLine();

await developer.navigate('/breakglass');
await take(developer.page, 'overview');
await developer.navigate('/breakglass/search');
await developer.page
  .getByRole('textbox', { name: 'Words' })
  .fill('config.json');
await developer.button('Search').click();
await take(developer.page, 'search');

const admin = await visit('admin', debugTab({ name: 'ledger' }));
await admin.submit('Break the glass', 'Payments are down, and nobody answers');
await expect(admin.button('Alert everyone and start')).toBeVisible();
await take(admin.page, 'glass', [1280, 700]);
await admin.button('Alert everyone and start').click();
await admin.waitForPrompt();
await admin.run('pg_isready -h db.data', 'db.data:5432');
await admin.end();

const reviewer = await visit('outsider', '/breakglass');
await reviewer.panel('Reviews due').getByRole('row').last().click();
await reviewer.link('Play and review').click();
await expect(reviewer.check('Log inclusion')).toContainText('Passed', {
  timeout: 30_000,
});
await reviewer.seek('End');
await take(reviewer.page, 'review', [1440, 1300]);

await admin.navigate('/breakglass/report');
await take(admin.page, 'report', [1280, 970]);
await browser.close();
