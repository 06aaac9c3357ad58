/* eslint-disable @backstage/no-forbidden-package-imports -- The CLI is no library, and only its types are imported. */
import { inCheckout } from 'lab';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type * as Doctor from '@tower/breakglass-cli/src/doctor/runChecks.ts';
import type { Report } from '@tower/breakglass-cli/src/doctor/report.ts';

export type { Report };
export type CheckOptions = Doctor.CheckOptions;

// In this process, because starting the command takes longer than most checks do.
export const { runChecks }: typeof Doctor = createRequire(import.meta.url)(
  inCheckout('packages/breakglass-cli/src/doctor/runChecks.ts'),
);

export const image = process.env.LAB_DEBUG_IMAGE ?? '';

const directory = mkdtempSync(join(tmpdir(), 'doctor-'));
process.on('exit', () => rmSync(directory, { recursive: true }));
let files = 0;

export function fileOf(content: object): string {
  const file = join(directory, `${files++}.yaml`);
  writeFileSync(file, JSON.stringify(content));
  return file;
}

/** An app-config with these settings, and these clusters in the Kubernetes plugin's locator. */
export function configOf(settings: object, clusters: object[] = []): string {
  return fileOf({
    glidepath: { breakglass: { image, clusters: { test: {} }, ...settings } },
    kubernetes: { clusterLocatorMethods: [{ type: 'config', clusters }] },
  });
}

/** Each finding as `status: message`, or as `status: item` for each of its items. */
export function linesOf({ clusters, store }: Report): string[] {
  return [...clusters.flatMap(({ findings }) => findings), ...store].flatMap(
    ({ status, message, items = [message] }) =>
      items.map(item => `${status}: ${item}`),
  );
}
