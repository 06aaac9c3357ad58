import { readFileSync } from 'node:fs';
import { expect, type Locator, type Page } from '@playwright/test';
import type { TestApp } from '../support/app.ts';
import { signIn } from '../support/portal.ts';
import { inspect } from './inspect.ts';

export const REASON = 'Orders fail with 503 since the last deploy';

export function debugTab(app: { name: string }): string {
  return `/catalog/default/component/${app.name}/debug`;
}

/** The plugin's pages, as their user sees them. */
export class DebugPages {
  readonly page: Page;
  /** The text on the terminal's or the player's screen. */
  readonly screen: Locator;
  readonly banner: Locator;
  /** The plugin's own. The portal shows notifications, which any test can cause, as alerts too. */
  readonly alert: Locator;

  constructor(page: Page) {
    this.page = page;
    this.screen = page.locator('.xterm-rows');
    this.banner = page.getByRole('region', {
      name: 'This session is recorded',
    });
    this.alert = page.getByTestId('breakglass').getByRole('alert');
  }

  /** Signs the app's owner in, and starts a session with the form's defaults. */
  static async withShell(page: Page, app: TestApp): Promise<DebugPages> {
    const pages = new DebugPages(page);
    await signIn(page, app.owner, { path: debugTab(app) });
    await pages.submit();
    await pages.waitForPrompt();
    return pages;
  }

  /** Within the app, because loading it again takes longer than a session does. */
  navigate(url: string): Promise<void> {
    return this.page.evaluate(to => {
      window.history.pushState(null, '', to);
      window.dispatchEvent(new PopStateEvent('popstate'));
    }, url);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  link(name: string): Locator {
    return this.page.getByRole('link', { name, exact: true });
  }

  panel(title: string | RegExp): Locator {
    return this.page.getByRole('region', { name: title, exact: true });
  }

  /** Waits for a panel, and checks the page that holds it. */
  async shows(title: string | RegExp, state: string): Promise<Locator> {
    await expect(this.panel(title)).toBeVisible();
    await inspect(this.page, state, () =>
      expect(this.panel(title)).toBeVisible(),
    );
    return this.panel(title);
  }

  /** Presses the label of a radio button or a checkbox, whose input is hidden. */
  async choose(label: string | RegExp): Promise<void> {
    await this.page.locator('label').filter({ hasText: label }).click();
  }

  async submit(button = 'Start session', reason = REASON): Promise<void> {
    await this.page.getByRole('textbox', { name: 'Reason' }).fill(reason);
    await this.button(button).click();
  }

  async waitForPrompt(): Promise<void> {
    await expect(this.screen).toContainText(/debug \S+\$/, { timeout: 90_000 });
    await expect(this.page.locator('[data-live=true]')).toBeVisible();
  }

  /** `output` must not be part of `command`, or its echo would do. */
  async run(command: string, output: string | RegExp): Promise<void> {
    await this.page.keyboard.insertText(command);
    await this.page.keyboard.press('Enter');
    await expect(this.screen).toContainText(output);
  }

  /** The middle of this text on the screen, which takes pointer events as a whole. */
  async pointAt(text: string): Promise<[x: number, y: number]> {
    const span = this.screen.getByText(text, { exact: true }).last();
    let box = await span.boundingBox();
    // It was replaced while it was measured, as each is when its row is drawn again.
    while (!box) box = await span.boundingBox();
    const point: [number, number] = [
      box.x + box.width / 2,
      box.y + box.height / 2,
    ];
    await this.page.mouse.move(...point, { steps: 3 });
    return point;
  }

  async end({ restart = true } = {}): Promise<void> {
    await this.button('End').click();
    if (!restart) await this.choose('Restart the pod');
    await this.button('End session').click();
    await this.waitForEnd();
  }

  async waitForEnd(): Promise<void> {
    await expect(
      this.page.getByRole('heading', { name: 'The session has ended' }),
    ).toBeVisible();
  }

  /** One of the player's three checks. */
  check(name: 'Hash' | 'Signature' | 'Log inclusion'): Locator {
    return this.page.getByRole('group', { name, exact: true });
  }

  async download(label: string): Promise<Buffer> {
    const download = this.page.waitForEvent('download');
    await this.button(`Download: ${label}`).click();
    return readFileSync(await (await download).path());
  }

  async seek(key: 'Home' | 'End'): Promise<void> {
    await this.page.getByRole('slider', { name: 'Position' }).press(key);
  }
}
