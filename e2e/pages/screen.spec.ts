import type { Locator } from '@playwright/test';
import { expect } from '../support/fixtures.ts';
import { DebugPages } from './DebugPages.ts';
import { test } from './people.ts';
import { record } from './recorded.ts';

/** https://www.w3.org/TR/WCAG22/#dfn-contrast-ratio */
async function contrastOf(text: Locator): Promise<number> {
  const colours = await text.evaluate(element => {
    const { color, backgroundColor } = getComputedStyle(element);
    return [color, backgroundColor];
  });
  const lights = colours.map(colour => {
    const [red, green, blue] = colour
      .match(/\d+/g)!
      .map(part => Number(part) / 255)
      .map(c => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...lights) / Math.min(...lights);
}

test('any pair of colours is readable, and no output hangs the terminal or the player', async ({
  app,
  page,
}) => {
  const pages = await DebugPages.withShell(page, app);
  await pages.run(String.raw`printf '\e[34;42m%s\e[m\n' pair$?`, 'pair0');
  expect
    .soft(await contrastOf(pages.screen.getByText('pair0')))
    .toBeGreaterThanOrEqual(4.5);

  const floods = String.raw`\e[2000000000S\e[2000000000Lx\e[2000000000b\ec\e]104\a\e[?12l\e[?12h\e]8;;http://a\a`;
  await pages.run(
    String.raw`printf '\e[999;999H\e[1J'; printf '${floods}%.0s' {1..1000}; echo; echo alive$?`,
    'alive0',
  );
  await pages.end();
  await pages.link('Play the recording').click();
  await pages.seek('End');
  await expect(pages.screen).toContainText('alive0');
});

test(
  'each line of a burst is a hit, which opens with its line in view on a low window',
  { tag: '@full' },
  async ({ app, visit }) => {
    await record(app, app.owner, [
      [
        `seq 50; sleep 0.3; seq -f 'burst%g ${app.name}' 4; seq 200; echo done$?`,
        'done0',
      ],
      [`seq 50; sleep 0.3; echo burst$? ${app.name}`, 'burst0'],
    ]);
    const pages = await visit(app.owner, '/breakglass/search');
    const { page } = pages;
    await page.setViewportSize({ width: 1280, height: 600 });
    const hits = page.getByRole('list', { name: 'Results' }).getByRole('link');
    await page
      .getByRole('textbox', { name: 'Words' })
      .fill(`burst ${app.name}`);
    await expect(async () => {
      await pages.button('Search').click();
      await expect(hits.first()).toBeVisible({ timeout: 3000 });
    }).toPass();
    expect.soft(await hits.filter({ hasText: /^burst/ }).count()).toBe(5);

    // One is on the last row, and the other has scrolled off the top.
    for (const word of ['burst0', 'burst1']) {
      await hits.filter({ hasText: word }).click();
      await expect(pages.screen.getByText(word)).toBeInViewport({ ratio: 1 });
      await page.goBack();
    }
  },
);
