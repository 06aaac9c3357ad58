// How long the player takes to show a verified frame, and to seek, in a small recording and a large one.
import { chromium, expect, type Page } from '@playwright/test';
import type { Session } from '@tower/plugin-breakglass-common/internal';
import { findChromium } from 'lab';
import { ownerOf } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import type { TestApp } from '../support/app.ts';
import { signIn } from '../support/portal.ts';
import type { Bench } from './Bench.ts';
import { compare, type Figure, interleave } from './figures.ts';

interface Sample {
  /** From pressing "Play the recording" until there is text on the screen and all three checks have answered. */
  firstFrame: number;
  /** From moving the slider to three quarters, in a player just opened, until that screen is drawn. */
  seek: number;
}

const rounds = 9;
const megabytes = { large: 200, small: 2 };
const patience = { timeout: 15 * 60_000, intervals: [1000] };

export async function player({ app, portal }: Bench): Promise<Figure[]> {
  const small = await record(app, megabytes.small);
  const large = await record(app, megabytes.large);
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ['--disable-gpu', '--disable-quic'],
  });
  try {
    const page = await browser.newPage({
      viewport: { width: 1400, height: 900 },
    });
    page.setDefaultTimeout(60_000);
    await signIn(page, app.owner, { portal });
    const open = (id: string) => async () => {
      await page.goto(`${portal.url}/breakglass/sessions/${id}`);
      await page.getByText('The recording was sealed.').waitFor();
      return measure(page);
    };
    const samples = await interleave(rounds, open(large), open(small));
    const figure = (name: string, of: keyof Sample) =>
      compare(
        `${name} a ${megabytes.large} MB recording`,
        'ms',
        `${megabytes.small} MB`,
        samples.map(side => side.map(sample => sample[of])),
        { atMost: 3 },
      );
    return [
      figure('First verified frame of', 'firstFrame'),
      figure('Seek in', 'seek'),
    ];
  } finally {
    await browser.close();
  }
}

/** A real session that prints `size` megabytes, in 100 bursts so that a time picks a place in the file. */
async function record(app: TestApp, size: number): Promise<string> {
  const terminal = await openShell(app);
  terminal.type(
    `sleep 2; for n in $(seq 100); do seq -f %099.0f ${size * 100}; sleep 0.1; done; exit\r`,
  );
  await terminal.closed;

  const { id } = terminal;
  const status = async () =>
    (await ownerOf(app).get<Session>(`/sessions/${id}`)).recording;
  // Anchoring and indexing must not run beside the measurement.
  await expect(async () => {
    expect(await status()).toMatchObject({
      anchored: true,
      indexed: expect.any(String),
    });
  }).toPass(patience);
  const bytes = (await status())?.bytes ?? 0;
  expect(bytes).toBeGreaterThan(size * 1_000_000);
  return id;
}

/** It runs in the page, so that Playwright's own round trips are not counted. */
function measure(page: Page): Promise<Sample> {
  return page
    .getByRole('link', { name: 'Play the recording' })
    .evaluate(async (link: HTMLElement) => {
      const find = (selector: string) =>
        document.querySelector<HTMLElement>(selector);
      const screen = () => find('.xterm-rows')?.textContent ?? '';
      const checks = () => find('[data-testid=breakglass]')?.textContent ?? '';
      async function time(act: () => void, isDone: () => boolean) {
        const start = performance.now();
        act();
        do {
          await new Promise(requestAnimationFrame);
          if (performance.now() - start > 60_000) throw new Error(checks());
        } while (!isDone());
        return performance.now() - start;
      }

      const firstFrame = await time(
        () => link.click(),
        () =>
          screen().includes('Recorded session') &&
          /HashPartly checked.*SignaturePassed.*inclusionPassed/.test(checks()),
      );
      find('[aria-label=Pause]')?.click();
      await new Promise(settled => setTimeout(settled, 300));

      const slider = find('[aria-label=Position]') as HTMLInputElement;
      const seek = await time(
        () => {
          slider.valueAsNumber = Math.round(Number(slider.max) * 0.75);
          slider.dispatchEvent(new Event('input', { bubbles: true }));
        },
        () =>
          find('[aria-label=Player]')?.ariaBusy === 'false' &&
          checks().includes('This screen was rebuilt') &&
          /0{80}/.test(screen()),
      );
      return { firstFrame, seek };
    });
}
