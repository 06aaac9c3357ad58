import { defineConfig } from '@playwright/test';
import { findChromium, inLab } from 'lab';

const FAULTS = '**/*.fault.spec.ts';

if (!process.env.LAB_PORTAL_URL) {
  throw new Error(
    'These tests run inside the lab: lab/in yarn workspace e2e playwright test',
  );
}

const chromium = findChromium();
if (!chromium) {
  throw new Error(
    'Chromium is not installed. Run lab/test once, which installs it, or set LAB_CHROMIUM to its path.',
  );
}

// Workers load this file again and inherit the name, so runs side by side keep their results apart.
process.env.LAB_E2E_RESULTS ??= inLab('test-results', String(process.pid));

const full = Boolean(process.env.LAB_FULL);

export default defineConfig({
  testMatch: '**/*.spec.ts',
  grepInvert: full ? undefined : /@full/,
  // For axe. A change of theme costs more than the check, and Backstage's colours fall short mostly in the dark one.
  metadata: { themes: full ? ['light', 'dark'] : ['dark'] },
  outputDir: process.env.LAB_E2E_RESULTS,
  reporter: 'list',
  forbidOnly: Boolean(process.env.CI),
  retries: 0,
  workers: 5,
  // Generous, because they bound only a failure.
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    baseURL: process.env.LAB_PORTAL_URL,
    viewport: { width: 1400, height: 900 },
    actionTimeout: 60_000,
    screenshot: 'only-on-failure',
    launchOptions: {
      executablePath: chromium,
      args: ['--disable-gpu', '--disable-quic'],
    },
  },
  projects: [
    { name: 'parallel', testIgnore: FAULTS, fullyParallel: true },
    // These stop services that every test shares.
    {
      name: 'faults',
      testMatch: FAULTS,
      workers: 1,
      dependencies: ['parallel'],
    },
  ],
});
