import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { inCheckout, inLab } from '../paths.ts';
import { startPostgres } from '../postgres.ts';
import { attempt } from '../process/run.ts';
import { inside, insideEnvironment } from '../sandbox/inside.ts';
import { find, goModules, library } from './static.ts';
import {
  fromGo,
  fromJest,
  fromPlaywright,
  fromTap,
  goEvents,
  NOTHING,
  ofRunner,
  sum,
  type Tally,
} from './tally.ts';

const reportFile = (name: string) =>
  inLab('test-results', String(process.pid), name);

/** Runs a test runner that writes `report`, and counts what that says. */
async function count(
  command: string[],
  env: NodeJS.ProcessEnv,
  report: string,
  parse: (content: string) => Tally,
  { echo = true } = {},
): Promise<Tally> {
  mkdirSync(dirname(report), { recursive: true });
  rmSync(report, { force: true });
  const { ok, stdout, stderr } = await attempt(command, {
    env: { ...env, CI: 'true' },
    echo,
  });
  if (!echo) process.stdout.write(stdout + stderr);
  return ofRunner(
    basename(report),
    ok,
    existsSync(report) ? parse(readFileSync(report, 'utf8')) : NOTHING,
  );
}

export async function goTests(): Promise<Tally> {
  const results: Tally[] = [];
  for (const directory of goModules().filter(
    each => find(`${each}/**/*_test.go`).length > 0,
  )) {
    const { ok, stdout, stderr } = await attempt(
      ['go', 'test', '-count=1', '-parallel=4', '-json', './...'],
      {
        cwd: inCheckout(directory),
        env: toolEnvironment(),
      },
    );
    const shown = goEvents(stdout).filter(event => !ok || !event.Test);
    process.stdout.write(
      shown.map(event => event.Output ?? '').join('') + stderr,
    );
    results.push(ofRunner(`go test ${directory}`, ok, fromGo(stdout)));
  }
  return sum(results);
}

/** Outside the lab, because the image's tests fetch packages. It runs beside another stage, so prints in one piece. */
export function nodeTests(): Promise<Tally> {
  const report = reportFile('node.tap');
  const command = [
    ...[
      'node',
      '--test',
      '--test-reporter=spec',
      '--test-reporter-destination=stdout',
    ],
    ...['--test-reporter=tap', `--test-reporter-destination=${report}`],
    ...find('{lab,packages/debug-image}/src/**/*.test.ts'),
  ];
  return count(command, toolEnvironment(), report, fromTap, { echo: false });
}

export async function jestTests(): Promise<Tally> {
  await startPostgres();
  // Each worker compiles every library that it meets, so only one meets the frontend's.
  const frontend = '@tower/plugin-breakglass';
  return sum(
    await Promise.all([
      // The harness often waits.
      jest('jest', ['--maxWorkers=3', `--ignoreProjects=${frontend}`]),
      jest(
        'jest-frontend',
        ['--maxWorkers=1', `--selectProjects=${frontend}`],
        { echo: false },
      ),
    ]),
  );
}

function jest(name: string, args: string[], options?: { echo: boolean }) {
  const report = reportFile(`${name}.json`);
  const command = [
    ...[library('backstage-cli'), 'repo', 'test'],
    '--config=lab/jest.config.cjs',
    '--watchAll=false',
    // A worker that is replaced must compile every library again.
    '--workerIdleMemoryLimit=2G',
    '--json',
    `--outputFile=${report}`,
    ...args,
  ];
  return count(inside(command), insideEnvironment(), report, fromJest, options);
}

export function endToEndTests(project: 'parallel' | 'faults'): Promise<Tally> {
  const report = reportFile(`${project}.json`);
  const command = [
    ...[library('playwright'), 'test', '--config=e2e'],
    ...[`--project=${project}`, '--no-deps', '--reporter=list,json'],
  ];
  const env = {
    ...insideEnvironment(),
    PLAYWRIGHT_JSON_OUTPUT_FILE: report,
    LAB_E2E_RESULTS: reportFile(project),
    // Each worker loads Playwright and the tests' libraries.
    NODE_COMPILE_CACHE: inLab('compile-cache'),
  };
  return count(inside(command), env, report, fromPlaywright);
}
