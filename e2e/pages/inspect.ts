import { join } from 'node:path';
import { expect, type Page, test } from '@playwright/test';
import axe from 'axe-core';

/** Set this to a folder to get a picture of each state, in both themes and at two widths. */
const pictures = process.env.LAB_SCREENSHOTS;

const content = '[data-testid=breakglass], [role=dialog]';

/**
 * Checks a state of the plugin's pages with axe, in each of the run's themes.
 * Backstage mounts the page afresh when the theme changes, so `reach` runs once for each.
 */
export async function inspect(
  page: Page,
  name: string,
  reach: () => Promise<unknown>,
): Promise<void> {
  if (!(await page.evaluate(() => 'axe' in window)))
    await page.evaluate(axe.source);

  // An app that is still loading would miss the change of theme.
  await page.locator(content).first().waitFor();
  const themes: ('dark' | 'light')[] = pictures
    ? ['light', 'dark']
    : test.info().config.metadata.themes;
  for (const theme of themes) {
    await page.emulateMedia({ colorScheme: theme });
    await expect(page.locator('body')).toHaveAttribute(
      'data-theme-mode',
      theme,
    );
    await reach();
    await expect(
      page.getByRole('progressbar', { name: /^Loading/ }),
    ).toHaveCount(0);
    expect.soft(await seriousViolations(page), `${name}, ${theme}`).toEqual([]);
    if (pictures) await photograph(page, join(pictures, `${name}-${theme}`));
  }
}

function seriousViolations(page: Page): Promise<string[]> {
  return page.evaluate(async include => {
    // A colour that is halfway through a transition has neither theme's contrast.
    for (const animation of document.getAnimations()) {
      if (animation.effect?.getComputedTiming().endTime !== Infinity)
        animation.finish();
    }
    const { violations } = await (
      window as unknown as { axe: typeof axe }
    ).axe.run(include, { resultTypes: ['violations'] });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`),
      );
  }, content);
}

async function photograph(page: Page, stem: string): Promise<void> {
  const original = page.viewportSize()!;
  const whole = (await page.getByRole('dialog').count()) === 0;
  const resize = async (width: number, height: number) => {
    await page.setViewportSize({ width, height });
    return page.evaluate(
      () =>
        new Promise<number>(drawn =>
          requestAnimationFrame(() =>
            requestAnimationFrame(() =>
              drawn(document.documentElement.scrollHeight),
            ),
          ),
        ),
    );
  };
  for (const width of [400, 1280]) {
    const height = await resize(width, 800);
    // In a full-page picture, a phone's bottom bar would hide a strip of the page.
    if (whole && width === 400) await resize(width, height);
    await page.screenshot({
      path: `${stem}-${width}.png`,
      fullPage: whole,
      animations: 'disabled',
    });
  }
  await page.setViewportSize(original);
}
