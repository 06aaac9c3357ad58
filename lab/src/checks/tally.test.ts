import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  describe,
  describeFailure,
  fromGo,
  fromJest,
  fromPlaywright,
  fromTap,
  NOTHING,
  ofRunner,
} from './tally.ts';

const failures = [{ name: 'a test' }];

test('the last line mentions skipped tests only if there are some', () => {
  assert.equal(
    describe({ passed: 3, failures, skipped: 0 }),
    '3 passed, 1 failed',
  );
  assert.equal(
    describe({ passed: 3, failures: [], skipped: 2 }),
    '3 passed, 0 failed, 2 skipped',
  );
});

test('a failure is described by its name and the start of its error', () => {
  const error = `\x1b[31mExpected\x1b[39m 1\n\n${'at a line\n'.repeat(100)}`;
  assert.equal(
    describeFailure({ name: 'a test', error }),
    `FAILED a test\n    Expected 1${'\n    at a line'.repeat(19)}`,
  );
});

test('a runner that crashes after its tests pass counts as a failure', () => {
  const reported = { ...NOTHING, passed: 4 };
  assert.deepEqual(ofRunner('jest', true, reported), reported);
  assert.deepEqual(ofRunner('jest', false, reported), {
    ...reported,
    failures: [{ name: 'jest', error: 'It failed outside any test.' }],
  });
});

test('a runner that finds no test counts as a failure', () => {
  assert.deepEqual(ofRunner('jest', true, NOTHING).failures, [
    { name: 'jest', error: 'It ran no test.' },
  ]);
});

test("a runner's failed tests are not counted twice", () => {
  const reported = { ...NOTHING, failures };
  assert.deepEqual(ofRunner('jest', false, reported), reported);
});

test('a jest file that does not load counts as a failure', () => {
  const assertionResults = [
    { fullName: 'adds', status: 'passed', failureMessages: [] },
    { fullName: 'divides', status: 'failed', failureMessages: ['By zero'] },
  ];
  const report = {
    numPassedTests: 5,
    numPendingTests: 2,
    numTodoTests: 1,
    testResults: [
      { name: 'a.ts', status: 'failed', message: '', assertionResults },
      {
        name: 'b.ts',
        status: 'failed',
        message: 'No module',
        assertionResults: [],
      },
      { name: 'c.ts', status: 'passed', message: '', assertionResults: [] },
    ],
  };
  assert.deepEqual(fromJest(JSON.stringify(report)), {
    passed: 5,
    failures: [
      { name: 'a.ts: divides', error: 'By zero' },
      { name: 'b.ts', error: 'No module' },
    ],
    skipped: 3,
  });
});

test('a flaky Playwright test counts as a failure, in a group too', () => {
  const spec = status => ({
    file: 'a.spec.ts',
    title: status,
    tests: [{ status, results: [{ errors: [{ message: 'Timeout' }] }] }],
  });
  const report = {
    stats: { expected: 7, skipped: 3 },
    suites: [
      {
        specs: ['expected', 'unexpected', 'skipped'].map(spec),
        suites: [{ specs: [spec('flaky')] }],
      },
    ],
  };
  assert.deepEqual(fromPlaywright(JSON.stringify(report)), {
    passed: 7,
    failures: [
      { name: 'e2e/a.spec.ts: unexpected', error: 'Timeout' },
      { name: 'e2e/a.spec.ts: flaky', error: 'Timeout' },
    ],
    skipped: 3,
  });
});

test('a cancelled Node test counts as a failure', () => {
  const tap = [
    'ok 1 - passes',
    'not ok 2 - fails',
    '    not ok 1 - is cancelled',
    '# pass 1\n# fail 1\n# cancelled 1\n# skipped 1\n# todo 0\n',
  ].join('\n');
  assert.deepEqual(fromTap(tap), {
    passed: 1,
    failures: [{ name: 'fails' }, { name: 'is cancelled' }],
    skipped: 1,
  });
});

test("Go's verdict on a package is not counted as a test", () => {
  const events = [
    { Action: 'output', Test: 'TestA', Output: 'fine\n' },
    { Action: 'pass', Test: 'TestA' },
    { Action: 'output', Test: 'TestB', Output: 'got 2\n' },
    { Action: 'fail', Test: 'TestB' },
    { Action: 'skip', Test: 'TestC' },
    { Action: 'fail' },
  ];
  assert.deepEqual(
    fromGo(events.map(event => JSON.stringify(event)).join('\n')),
    { passed: 1, failures: [{ name: 'TestB', error: 'got 2\n' }], skipped: 1 },
  );
});
