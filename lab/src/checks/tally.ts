import { stripVTControlCharacters } from 'node:util';
import { z } from 'zod';

export interface Failure {
  name: string;
  /** What the runner said of it, where its report has that. */
  error?: string;
}

export interface Tally {
  passed: number;
  failures: Failure[];
  skipped: number;
}

export const NOTHING: Tally = { passed: 0, failures: [], skipped: 0 };

export function sum(tallies: Tally[]): Tally {
  const total = (key: 'passed' | 'skipped') =>
    tallies.reduce((count, tally) => count + tally[key], 0);
  return {
    passed: total('passed'),
    failures: tallies.flatMap(tally => tally.failures),
    skipped: total('skipped'),
  };
}

export function describe({ passed, failures, skipped }: Tally): string {
  return `${passed} passed, ${failures.length} failed${skipped > 0 ? `, ${skipped} skipped` : ''}`;
}

const ERROR_LINES = 20;
const LINE_LENGTH = 300;

export function describeFailure({ name, error = '' }: Failure): string {
  const lines = stripVTControlCharacters(error)
    .split('\n')
    .filter(line => line.trim())
    .slice(0, ERROR_LINES)
    .map(line => `    ${line.slice(0, LINE_LENGTH)}`);
  return [`FAILED ${name}`, ...lines].join('\n');
}

/** A linter or a compiler counts as one test. */
export const ofCheck = (name: string, ok: boolean): Tally =>
  ok ? { ...NOTHING, passed: 1 } : { ...NOTHING, failures: [{ name }] };

/** A runner that exits with an error, or runs nothing, has failed even if no test has. */
export function ofRunner(name: string, ok: boolean, reported: Tally): Tally {
  if (reported.failures.length > 0 || (ok && reported.passed > 0))
    return reported;
  const error = ok ? 'It ran no test.' : 'It failed outside any test.';
  return { ...reported, failures: [{ name, error }] };
}

const jestReport = z.object({
  numPassedTests: z.number(),
  numPendingTests: z.number(),
  numTodoTests: z.number(),
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string(),
      assertionResults: z.array(
        z.object({
          fullName: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()),
        }),
      ),
    }),
  ),
});

export function fromJest(json: string): Tally {
  const report = jestReport.parse(JSON.parse(json));
  const failures = report.testResults
    .filter(file => file.status === 'failed')
    .flatMap(file => {
      const tests = file.assertionResults
        .filter(test => test.status === 'failed')
        .map(test => ({
          name: `${file.name}: ${test.fullName}`,
          error: test.failureMessages.join('\n'),
        }));
      return tests.length > 0
        ? tests
        : { name: file.name, error: file.message };
    });
  return {
    passed: report.numPassedTests,
    failures,
    skipped: report.numPendingTests + report.numTodoTests,
  };
}

const playwrightResult = z.object({
  errors: z.array(z.object({ message: z.string() })),
});

const playwrightSuite = z.object({
  specs: z.array(
    z.object({
      file: z.string(),
      title: z.string(),
      tests: z.array(
        z.object({ status: z.string(), results: z.array(playwrightResult) }),
      ),
    }),
  ),
  get suites() {
    return z.array(playwrightSuite).optional();
  },
});

type Suite = z.infer<typeof playwrightSuite>;

const specsIn = (suites: Suite[] = []): Suite['specs'] =>
  suites.flatMap(suite => [...suite.specs, ...specsIn(suite.suites)]);

export function fromPlaywright(json: string): Tally {
  const { stats, suites } = z
    .object({
      stats: z.object({ expected: z.number(), skipped: z.number() }),
      suites: z.array(playwrightSuite),
    })
    .parse(JSON.parse(json));
  const failures = specsIn(suites).flatMap(({ file, title, tests }) =>
    tests
      .filter(({ status }) => status === 'unexpected' || status === 'flaky')
      .map(({ results }) => ({
        name: `e2e/${file}: ${title}`,
        error: results
          .flatMap(({ errors }) => errors.map(({ message }) => message))
          .join('\n'),
      })),
  );
  return { passed: stats.expected, failures, skipped: stats.skipped };
}

export function fromTap(tap: string): Tally {
  const count = (name: string) =>
    Number(new RegExp(`^# ${name} (\\d+)$`, 'm').exec(tap)?.[1] ?? 0);
  return {
    passed: count('pass'),
    failures: [...tap.matchAll(/^ *not ok \d+ - (.*)$/gm)].map(([, name]) => ({
      name,
    })),
    skipped: count('skipped') + count('todo'),
  };
}

const goEvent = z.object({
  Action: z.string(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

export function goEvents(jsonLines: string) {
  return jsonLines
    .split('\n')
    .filter(line => line.startsWith('{'))
    .map(line => goEvent.parse(JSON.parse(line)));
}

export function fromGo(jsonLines: string): Tally {
  const events = goEvents(jsonLines);
  const testsThat = (action: string) =>
    events.flatMap(({ Action, Test }) =>
      Test && Action === action ? Test : [],
    );
  const outputOf = (name: string) =>
    events
      .map(({ Test, Output = '' }) => (Test === name ? Output : ''))
      .join('');
  return {
    passed: testsThat('pass').length,
    failures: testsThat('fail').map(name => ({ name, error: outputOf(name) })),
    skipped: testsThat('skip').length,
  };
}
