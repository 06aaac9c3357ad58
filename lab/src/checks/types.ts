import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { fingerprint } from '../fingerprint.ts';
import { checkout, inCheckout } from '../paths.ts';
import { say } from '../progress.ts';
import { check, library } from './static.ts';
import { ofCheck, sum, type Tally } from './tally.ts';

const PRODUCT = '{packages,plugins}/*/{src/**,config.d.ts}';
const IMAGE = 'packages/debug-image/src/**';

/** Each TypeScript project, and the sources that it can import. */
const PROJECTS = {
  '.': [PRODUCT],
  lab: ['lab/src/**', IMAGE],
  e2e: ['e2e/**/*.ts', 'lab/src/**', PRODUCT],
  'packages/debug-image': [IMAGE],
};

const SETTINGS = [
  'yarn.lock',
  '{.,lab,e2e,packages/*,plugins/*}/{package,tsconfig}.json',
];

/** Even with nothing to check, the compiler takes seconds to read the libraries' types. */
async function checkIfChanged(
  label: string,
  command: string[],
  inputs: string[],
): Promise<Tally> {
  // Among the compiler's output, so that deleting that checks everything again.
  const stamp = inCheckout('dist-types/passed', encodeURIComponent(label));
  const state = fingerprint(
    checkout,
    [...SETTINGS, ...inputs],
    ['**/node_modules'],
  );
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state) {
    say(`${label}: ok, unchanged`);
    return ofCheck(label, true);
  }
  const tally = await check(label, command);
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, tally.passed > 0 ? state : '');
  return tally;
}

export async function types(): Promise<Tally> {
  const results: Tally[] = [];
  for (const [project, sources] of Object.entries(PROJECTS)) {
    const tsc = [library('tsc'), '--pretty', 'false', '--project', project];
    results.push(await checkIfChanged(`tsc ${project}`, tsc, sources));
  }
  const script = 'lab/src/checks/apiReports.ts';
  results.push(
    await checkIfChanged(
      'API reports',
      ['node', script],
      [
        script,
        'lab/src/checks/sortUnions.ts',
        'dist-types/plugins/**/*.d.ts',
        'plugins/*/report.api.md',
      ],
    ),
  );
  return sum(results);
}
