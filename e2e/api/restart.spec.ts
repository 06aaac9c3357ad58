import { setBudget } from '../support/budget.ts';
import { expect, test } from '../support/fixtures.ts';
import { listPods, stayingPods } from '../support/namespace.ts';
import { openShell } from './Terminal.ts';
import { leftovers, pidsNamed } from './traces.ts';

test('a live pod is kept while its disruption budget needs it, and evicted once it does not', async ({
  newApp,
}) => {
  const app = await newApp({ replicas: 2 });
  async function endUnder(minAvailable) {
    await setBudget(app.namespace, minAvailable);
    const shell = await openShell(app, { mode: 'live' });
    return (await shell.client.end(shell.id)).podOutcome;
  }

  expect(await endUnder(2)).toEqual({
    result: 'kept',
    message: expect.stringContaining(
      'disruption budget quorum needs 2 healthy pods',
    ),
  });
  expect(await stayingPods(app.namespace)).toContain(app.pod);
  expect(await leftovers(app.namespace)).toEqual([]);

  expect((await endUnder(1)).result).toBe('restarted');
  expect(await stayingPods(app.namespace)).not.toContain(app.pod);
});

test('the restart does not wait for a supervisor that has gone silent', async ({
  app,
}) => {
  const shell = await openShell(app, { mode: 'live' });
  const [{ spec }] = await listPods(app.namespace);
  const [{ command, args = [] }] = spec.ephemeralContainers;
  const [supervisor] = pidsNamed(
    [...command, ...args].find(word => word.startsWith('--key=')),
  );
  process.kill(supervisor, 'SIGSTOP');

  // The wait would be the disconnect clock, which is longer than this one.
  expect((await shell.client.end(shell.id)).podOutcome.result).toBe(
    'restarted',
  );
  expect(await leftovers(app.namespace)).toEqual([]);
});
