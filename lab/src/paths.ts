import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { LabError } from './LabError.ts';

export const checkout = resolve(import.meta.dirname, '../..');

/** Tools and images, shared by every checkout of this user. */
export const cache = resolve(
  process.env.LAB_CACHE ?? join(homedir(), '.cache/tower-breakglass'),
);

export const nodePrefix = resolve(process.execPath, '../..');

export const inCheckout = (...parts: string[]) => join(checkout, ...parts);

/** Outlives the lab: logs, builds and test reports. */
export const inLab = (...parts: string[]) => inCheckout('.lab', ...parts);

/** A link to the last build of this name that succeeded. */
export const currentBuild = (name: string) =>
  inLab('builds', `${name}.current`);

/** Lets one checkout run further labs, which share its builds. */
export const labName = process.env.LAB_NAME ?? '';
if (!/^[\w-]*$/.test(labName))
  throw new LabError('LAB_NAME takes letters, digits, - and _.');

export const inThisLab = (...parts: string[]) =>
  inLab(labName && join('named', labName), ...parts);

/** Belongs to one run of the lab, and goes with it. */
export const inRun = (...parts: string[]) => inThisLab('run', ...parts);

export const logFile = (name: string) => inThisLab('logs', `${name}.log`);
