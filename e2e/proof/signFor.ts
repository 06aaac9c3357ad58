import { join } from 'node:path';
import { expect, type Page } from '@playwright/test';
import type { DebugPages } from '../pages/DebugPages.ts';

export async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.LAB_SCREENSHOTS;
  if (folder)
    await page.screenshot({
      path: join(folder, `${name}.png`),
      fullPage: true,
    });
}

/** From the approval page, through the provider's two steps. */
export async function signFor(
  page: Page,
  account: string,
  { mistype = false } = {},
): Promise<void> {
  const button = page.getByRole('button', { name: /^Sign in to/ });
  await expect(button).toBeEnabled();
  const restsOnFocus = await button.evaluate((element: HTMLButtonElement) => {
    window.dispatchEvent(new Event('focus'));
    return element.disabled;
  });
  expect(restsOnFocus).toBe(true);
  await button.click();
  await page.locator('summary').click();
  await page.getByRole('textbox', { name: 'User name' }).fill(account);
  await page.getByRole('button', { name: 'Continue' }).click();
  const enter = async (code: string) => {
    await page.getByRole('textbox', { name: 'Code' }).fill(code);
    await page
      .getByRole('button', { name: 'Verify' })
      .click({ noWaitAfter: true });
  };
  if (mistype) {
    await enter('wrong');
    await expect(page.getByRole('alert')).toContainText('wrong');
    await photograph(page, 'second-factor');
  }
  await enter(await page.locator('output').innerText());
}

export async function popupOf(
  pages: DebugPages,
  button: string,
): Promise<Page> {
  const [popup] = await Promise.all([
    pages.page.waitForEvent('popup'),
    pages.button(button).click(),
  ]);
  return popup;
}
