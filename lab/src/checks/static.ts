import { globSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { V1CronJob } from '@kubernetes/client-node';
import { loadAll } from 'js-yaml';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { checkout, inCheckout } from '../paths.ts';
import { attempt } from '../process/run.ts';
import { say } from '../progress.ts';
import { ofCheck, sum, type Tally } from './tally.ts';

const TYPESCRIPT_PROJECTS = ['.', 'lab', 'e2e', 'packages/debug-image'];

export function find(...patterns: string[]): string[] {
  return globSync(patterns, {
    cwd: checkout,
    exclude: ['**/node_modules', '**/dist'],
  }).sort();
}

export const goModules = () => find('{lab,packages}/**/go.mod').map(dirname);

async function check(
  label: string,
  command: string[],
  { directory = '.', silent = false, input = '' } = {},
): Promise<Tally> {
  const { ok, stdout } = await attempt(command, {
    cwd: inCheckout(directory),
    env: toolEnvironment(),
    echo: true,
    input,
  });
  const passed = ok && !(silent && stdout);
  say(`${label}: ${passed ? 'ok' : 'FAILED'}`);
  return ofCheck(passed);
}

function shellScripts(): string[] {
  const candidates = globSync(
    ['lab/*', '.ci/*', 'packages/*/bin/*', '{lab,packages,plugins}/**/*.sh'],
    {
      cwd: checkout,
      exclude: ['**/node_modules'],
      withFileTypes: true,
    },
  );
  return candidates
    .filter(entry => entry.isFile())
    .map(entry => resolve(checkout, entry.parentPath, entry.name))
    .filter(file => /^#!.*\b(ba)?sh\b/.test(readFileSync(file, 'utf8')));
}

/** As a cluster gets it. A unit test holds the file to what is rendered. */
function reaperScript(): string {
  const objects = loadAll(
    readFileSync(inCheckout('rbac/reaper-cronjob.yaml'), 'utf8'),
  ) as V1CronJob[];
  const { spec } = objects.find(({ kind }) => kind === 'CronJob')!;
  return spec!.jobTemplate.spec!.template.spec!.containers[0].command!.at(-1)!;
}

export async function lint(): Promise<Tally> {
  const workflows = find('.github/workflows/*.{yml,yaml}');
  const results = [
    await check('Prettier', [
      'yarn',
      'prettier',
      '--check',
      '--log-level=warn',
      '.',
      // It would walk the running lab's files before it ignored them.
      '!.lab/**',
    ]),
    await check('ESLint', [
      'yarn',
      'eslint',
      '--max-warnings=0',
      '--ext=.js,.ts,.tsx',
      '.',
    ]),
    await check('shellcheck', ['shellcheck', ...shellScripts()]),
    await check(
      'shellcheck of the reaper',
      ['shellcheck', '--shell=bash', '-'],
      { input: reaperScript() },
    ),
  ];
  if (workflows.length > 0)
    results.push(await check('actionlint', ['actionlint', ...workflows]));
  for (const directory of goModules()) {
    // gofmt exits with success whatever it finds.
    results.push(
      await check(`gofmt ${directory}`, ['gofmt', '-l', '.'], {
        directory,
        silent: true,
      }),
    );
    results.push(
      await check(`go vet ${directory}`, ['go', 'vet', './...'], { directory }),
    );
  }
  return sum(results);
}

export async function types(): Promise<Tally> {
  const results: Tally[] = [];
  for (const project of TYPESCRIPT_PROJECTS) {
    results.push(
      await check(`tsc ${project}`, [
        'yarn',
        'tsc',
        '--pretty',
        'false',
        '--project',
        project,
      ]),
    );
  }
  results.push(
    await check('API reports', ['node', 'lab/src/checks/apiReports.ts']),
  );
  return sum(results);
}
