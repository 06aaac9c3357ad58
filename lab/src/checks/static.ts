import { hash } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { V1CronJob } from '@kubernetes/client-node';
import { loadAll } from 'js-yaml';
import { fingerprint } from '../fingerprint.ts';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { checkout, inCheckout, inLab } from '../paths.ts';
import { attempt } from '../process/run.ts';
import { say } from '../progress.ts';
import { ofCheck, sum, type Tally } from './tally.ts';

export function find(...patterns: string[]): string[] {
  return globSync(patterns, {
    cwd: checkout,
    exclude: ['**/node_modules', '**/dist'],
  }).sort();
}

export const goModules = () => find('{lab,packages}/**/go.mod').map(dirname);

/** Yarn takes a second to find a library's program. */
export const library = (program: string) =>
  inCheckout('node_modules/.bin', program);

export async function check(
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
  return ofCheck(label, passed);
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

/**
 * A linter's cache sees only a file's own text and settings. Rules on imports also depend on
 * the manifests, the libraries and which files exist, so a change of those starts a new cache.
 */
function lintCache(linter: string): string {
  const settings = fingerprint(checkout, [
    'yarn.lock',
    '{.,lab,e2e,packages/*,plugins/*}/{package.json,.eslintrc*}',
  ]);
  const names = find('{packages,plugins}/*/src/**').join();
  return inLab('lint-caches', `${linter}-${hash('sha256', settings + names)}`);
}

export async function lint(): Promise<Tally> {
  const workflows = find('.github/workflows/*.{yml,yaml}');
  const results = [
    await check('Prettier', [
      library('prettier'),
      '--check',
      ...['--cache', '--cache-strategy=content'],
      `--cache-location=${lintCache('prettier')}`,
      '--log-level=warn',
      '.',
      // It would walk the running lab's files before it ignored them.
      '!.lab/**',
    ]),
    await check('ESLint', [
      library('eslint'),
      ...['--cache', '--cache-strategy=content'],
      `--cache-location=${lintCache('eslint')}`,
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
