import type { WebSocketRoute } from '@playwright/test';
import { expect, test } from '../support/fixtures.ts';
import { DebugPages } from './DebugPages.ts';

test.use({ permissions: ['clipboard-read', 'clipboard-write'] });

test(
  'the terminal works as people expect of one',
  { tag: '@full' },
  async ({ page, app }) => {
    const pages = await DebugPages.withShell(page, app);
    const { keyboard } = page;

    await test.step('a paste of several frames arrives whole', async () => {
      await page.evaluate(() =>
        navigator.clipboard.writeText('123456789\n'.repeat(15_000)),
      );
      await pages.run(
        'stty -echo; echo "go$((1+1))"; head -n 15000 | wc -c; stty echo',
        'go2',
      );
      await keyboard.press('Control+V');
      await expect(pages.screen).toContainText('150000');
    });

    await test.step('Ctrl+C copies a selection, and otherwise interrupts', async () => {
      await pages.run(
        "printf '\\e[32mcopy%s\\e[0m\\n' me; sleep 600",
        'copyme',
      );
      await page.mouse.dblclick(...(await pages.pointAt('copyme')));
      await keyboard.press('Control+c');
      expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
        'copyme',
      );
      await expect(pages.screen).not.toContainText('^C');
      await keyboard.press('Control+c');
      await expect(pages.screen).toContainText(/\^C\s*debug/);
    });

    await test.step('search finds a line that has scrolled away', async () => {
      await pages.run('echo needle$((6*7)); seq 500', '499');
      await expect(pages.screen).not.toContainText('needle42');
      await keyboard.press('Control+Shift+F');
      await page
        .getByRole('textbox', { name: 'Search the scrollback' })
        .fill('needle42');
      await expect(page.getByRole('search')).toContainText('1 of 1');
      await expect(pages.screen).toContainText('needle42');
      await pages.button('Close the search').click();
      // xterm takes no inserted text until it has seen a key come up again.
      await keyboard.press('Shift');
    });

    await test.step('wide characters take two columns each', async () => {
      await pages.run(
        `IFS=';' read -rsdR -p $'日本🙂\\e[6n' _ column; echo " at $column"`,
        /日本🙂 at 7/,
      );
    });

    await test.step('a full-screen program fills the screen, and gives it back', async () => {
      await pages.run('seq 1000 1999 | less', '1010');
      await expect(pages.screen).not.toContainText('at 7');
      await expect(pages.screen.locator('> div').last()).toHaveText(/^:\s*$/);
      await keyboard.press('q');
      await expect(pages.screen).toContainText('at 7');
    });

    await test.step('the shell follows the window, and the banner stays in view', async () => {
      await pages.run(
        'echo wide$((1+1)); until ((`tput cols` < 50)); do sleep .2; done; echo narrow$?; read',
        'wide2',
      );
      await page.setViewportSize({ width: 400, height: 500 });
      await expect(pages.screen).toContainText('narrow0');
      await page.evaluate(() => window.scrollTo(0, 300));
      await expect(pages.banner).toBeInViewport({ ratio: 1 });
    });

    await keyboard.press('Shift+Tab');
    await expect(pages.button('End')).toBeFocused();
    await pages.end();
  },
);

test('the screen survives a reload, a lost socket and another tab, and an exit is final', async ({
  page,
  context,
  app,
}) => {
  let socket: WebSocketRoute | undefined;
  await page.routeWebSocket(/\/terminal\?/, route => {
    socket = route;
    route.connectToServer();
  });
  const pages = await DebugPages.withShell(page, app);

  await test.step('a reload does not answer an old query again', async () => {
    await pages.run(
      `read -rsdR -p $'\\e[6n'; echo before$?; read -r line; echo "got \${#line}"`,
      'before0',
    );
    await page.reload();
    await expect(pages.screen).toContainText('before0');
    await expect(page.locator('[data-live=true]')).toBeVisible();
    await pages.run('abc', 'got 3');
  });

  await test.step('keys typed while reconnecting never reach the shell, nor do those after them', async () => {
    await page.route('**/ticket', route => route.abort());
    await socket?.close({ code: 1001 });
    await expect(page.getByText('Reconnecting')).toBeVisible();
    await page.keyboard.type('lost');
    await page.unroute('**/ticket');
    await expect(page.getByText('Reconnecting')).toBeHidden();
    await page.keyboard.type('lost too');
    await pages.button('Resume typing').click();
    await pages.waitForPrompt();
    await pages.run('echo after$((1+1))', 'after2');
    await expect(pages.screen).not.toContainText('lost');
    await expect(pages.screen.getByText('before0')).toHaveCount(1);
  });

  await test.step('another page of the portal shows the time left to return', async () => {
    await pages.link('Catalog').click();
    await expect(page.getByText(/^It ends in [12]:\d\d/)).toBeVisible();
    await pages.link('Return to the terminal').click();
    await pages.waitForPrompt();
    await expect(pages.link('Return to the terminal')).toBeHidden();
  });

  await test.step('a narrower tab shows no line that nobody ran', async () => {
    const command = `: ${'long '.repeat(30)}end`;
    await pages.run(`clear; echo clear$?`, 'clear0');
    await pages.run(command, /end\s*debug/);
    await pages.run('echo short$?', 'short0');
    for (const key of ['ArrowUp', 'ArrowUp', 'ArrowDown', 'Enter'])
      await page.keyboard.press(key);
    await pages.run('echo last$?', 'last0');
    const text = async () =>
      (await pages.screen.innerText()).replace(/\s/g, '');
    await expect.poll(text).toMatch(/\$$/);
    const wide = await text();
    await page.setViewportSize({ width: 700, height: 720 });
    await page.reload();
    await pages.waitForPrompt();
    await expect.poll(text).toBe(wide);
  });

  await test.step('another tab takes the terminal, and gives it back', async () => {
    const other = new DebugPages(await context.newPage());
    await other.page.goto(page.url());
    await other.waitForPrompt();
    await other.run('echo elsewhere$((1+2))', 'elsewhere3');
    await pages.button('Use it here').click();
    await expect(pages.screen).toContainText('elsewhere3');
    await expect(other.page.getByText('opened in another tab')).toBeVisible();
    await other.page.close();
  });

  await pages.waitForPrompt();
  await page.keyboard.type('exit 3\n');
  await pages.waitForEnd();
  await page.reload();
  await expect(
    page.getByText(/The shell exited\..*exit code was 3/),
  ).toBeVisible();
  await expect(pages.link('Play the recording')).toBeVisible();
});

test('escape codes reach neither the clipboard nor the title, and open no link unasked, live or played', async ({
  page,
  context,
  app,
}) => {
  const pages = await DebugPages.withShell(page, app);

  await test.step('a paste cannot end its own brackets', async () => {
    for (const [name, way] of [
      ['escape', '\x1b[201~'],
      ['interrupt', '\x03'],
    ]) {
      await expect(pages.screen).toContainText(/\$\s*$/);
      await page.evaluate(
        text => navigator.clipboard.writeText(text),
        `echo a${way}\necho RAN$((1+1))\n# ${name}`,
      );
      await page.keyboard.press('Control+V');
      await expect(pages.screen).toContainText(`# ${name}`);
      await page.keyboard.press('Control+c');
      await expect(pages.screen).toContainText(/\$\s*$/);
      await expect.soft(pages.screen).not.toContainText('RAN2');
    }
    await pages.run('clear; echo clear$?', 'clear0');
  });

  const address = `${app.portal.url}/settings`;
  await page.evaluate(() => navigator.clipboard.writeText('mine'));
  const link = (target: string, text: string) =>
    `\\e]8;;${target}\\a${text}\\e]8;;\\a\\n`;
  await pages.run(
    `printf '\\e]52;c;dGhlaXJz\\a\\e]0;hijacked\\a${link('data:text/html,hello', 'inline')}${link(address, 'docs')}done%s\\n' 1`,
    'done1',
  );

  async function expectGuards() {
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
      'mine',
    );
    expect(await page.title()).not.toContain('hijacked');
    await page.mouse.click(...(await pages.pointAt('inline')));
    await expect(page.getByRole('dialog')).toBeHidden();

    await page.mouse.click(...(await pages.pointAt('docs')));
    await expect(page.getByRole('dialog')).toContainText(address);
    expect(context.pages()).toHaveLength(1);
  }

  await expectGuards();
  await pages.button('Do not open').click();
  await pages.end();

  await pages.link('Play the recording').click();
  await pages.seek('End');
  await expect(pages.screen).toContainText('done1');
  await expectGuards();
  const opened = context.waitForEvent('page');
  await pages.button('Open in a new tab').click();
  await expect(await opened).toHaveURL(url => url.href.startsWith(address));
});
