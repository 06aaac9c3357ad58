// Playwright drives only its own build of Firefox. Puppeteer drives Mozilla's, over WebDriver BiDi.
import { findFirefox } from 'lab';
import { launch } from 'puppeteer-core';
import { debugTab, REASON } from '../pages/DebugPages.ts';
import { expect, test } from '../support/fixtures.ts';
import { getCookies } from '../support/portal.ts';

test(
  'a session and its playback work in Firefox',
  { tag: '@full' },
  async ({ app, request }) => {
    const browser = await launch({
      browser: 'firefox',
      executablePath: findFirefox(),
      defaultViewport: { width: 1400, height: 900 },
      timeout: 120_000,
    });
    try {
      await getCookies(request, app.owner);
      for (const { name, value, domain, path } of (await request.storageState())
        .cookies)
        await browser.setCookie({ name, value, domain, path });
      const page = await browser.newPage();
      page.setDefaultTimeout(90_000);
      const errors: unknown[] = [];
      page.on('pageerror', error => errors.push(error));
      const named = (role: string, name: string) =>
        page.locator(`::-p-aria([name="${name}"][role="${role}"])`);
      const textOf = (selector: string) =>
        expect.poll(() =>
          page.evaluate(
            css => document.querySelector(css)?.textContent ?? '',
            selector,
          ),
        );
      const photograph = (name: string) =>
        page.screenshot({ path: test.info().outputPath(`${name}.png`) });

      await page.goto(app.portal.url + debugTab(app));
      await named('textbox', 'Reason').fill(REASON);
      await named('button', 'Start session').click();
      await textOf('[data-live=true] .xterm-rows').toMatch(/debug \S+\$/);
      await page.keyboard.type('echo "é $((6 * 7))"\n');
      await textOf('.xterm-rows').toContain('é 42');
      await photograph('terminal');
      await named('button', 'End').click();
      await named('button', 'End session').click();

      await named('link', 'Play the recording').click();
      await textOf('body').toMatch(
        /Hash\s*Passed.*Signature\s*Passed.*Log inclusion\s*Passed/,
      );
      await textOf('.xterm-rows').toContain('é 42');
      await photograph('player');
      expect(errors).toEqual([]);
    } finally {
      await browser.close();
    }
  },
);
