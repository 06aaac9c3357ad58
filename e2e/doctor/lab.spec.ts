import type { V1NamespaceList } from '@kubernetes/client-node';
import { expect, test } from '@playwright/test';
import { attempt, BUCKET, inCheckout, minioUrl, run } from 'lab';
import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { kubectlJson } from '../support/kubectl.ts';
import { configOf, runChecks, linesOf, type Report } from './doctor.ts';

test('doctor passes on the lab, says what it cannot vouch for, and leaves nothing', async () => {
  const { ok, stdout, stderr } = await attempt(
    ['breakglass', 'doctor', '--json'],
    { cwd: inCheckout('') },
  );
  expect(ok, stdout + stderr).toBe(true);

  const report: Report = JSON.parse(stdout);
  expect(report).toMatchObject({ verdict: 'passed', skipped: [] });
  expect(linesOf(report)).toEqual(
    expect.arrayContaining(
      [
        /^ok: Break-glass's credential works/,
        /^ok: \d+ forbidden requests were refused/,
        /^warn: The cluster does not enforce NetworkPolicies/,
        /^warn: No admission webhook checks the debug image's signature/,
        /^ok: Bucket .* the key may write/,
        /^unknown: Whether the bucket is locked/,
      ].map(line => expect.stringMatching(line)),
    ),
  );
  const openToAgents = report.clusters[0].findings.find(({ message }) =>
    message.includes("an approver's agent could approve"),
  );
  expect(openToAgents?.items?.filter(name => name.startsWith('shop-'))).toEqual(
    ['shop-staging'],
  );
  const { items } = await kubectlJson<V1NamespaceList>([
    'get',
    'namespaces',
    '--selector=hangar.io/breakglass-doctor',
  ]);
  expect(items.filter(({ status }) => status?.phase === 'Active')).toEqual([]);
  expect(
    await run([
      'mc',
      'ls',
      '--versions',
      '--recursive',
      `lab/${BUCKET}/doctor/`,
    ]),
  ).toBe('');
});

test.describe('the store', () => {
  const { username: accessKey, password: secretKey } = new URL(
    process.env.MC_HOST_lab ?? minioUrl,
  );
  const root = { accessKey, secretKey };
  const check = async (recordings: object) =>
    linesOf(
      await runChecks({
        config: [
          configOf({ recordings: { endpoint: minioUrl, ...recordings } }),
        ],
        only: ['store'],
        timeout: 30,
      }),
    );

  test("an operator's key shows that the lab's bucket is versioned and locked", async () => {
    const env = {
      ...process.env,
      TOWER_BREAKGLASS_DOCTOR_ACCESS_KEY: accessKey,
      TOWER_BREAKGLASS_DOCTOR_SECRET_KEY: secretKey,
    };
    const output = stripVTControlCharacters(
      await run(['breakglass', 'doctor', '--only', 'store', '--strict'], {
        cwd: inCheckout(''),
        env,
      }),
    );
    expect(output).toMatch(/ok +store +The bucket is versioned/);
    expect(output).toMatch(
      /ok +store +The bucket locks each object for 365 days, in governance mode/,
    );
  });

  for (const [what, flags, faults] of [
    ['a plain bucket', [], ['is not versioned', 'has no object lock']],
    ['a lock with no retention', ['--with-lock'], ['has no default retention']],
  ] as const) {
    test(`${what} fails, and stays empty`, async () => {
      const bucket = `doctor-${randomUUID()}`;
      await run(['mc', 'mb', ...flags, `lab/${bucket}`]);
      try {
        const failures = (await check({ bucket, ...root })).filter(line =>
          line.startsWith('fail'),
        );
        expect(failures).toEqual(
          faults.map(fault => expect.stringContaining(fault)),
        );
        expect(
          await run(['mc', 'ls', '--versions', '--recursive', `lab/${bucket}`]),
        ).toBe('');
        // The portal's key is for the lab's own bucket alone.
        expect((await check({ bucket }))[0]).toMatch(
          /^fail: The store refuses a write .*AccessDenied/,
        );
      } finally {
        await run(['mc', 'rb', '--force', `lab/${bucket}`]);
      }
    });
  }

  test('a missing bucket and a wrong secret are each named', async () => {
    expect((await check({ bucket: 'absent', ...root }))[0]).toBe(
      'fail: Bucket absent does not exist.',
    );
    expect((await check({ secretKey: 'wrong' }))[0]).toMatch(
      /^fail: .*SignatureDoesNotMatch/,
    );
  });
});
