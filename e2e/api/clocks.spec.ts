// The other tests of clocks are in the backend's harness. This one needs a real container.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { openShell } from './Terminal.ts';
import { leftovers, processesNamed } from './traces.ts';

test('with the backend gone, the shell and a detached child end by themselves, and the app does not', async ({
  newPortal,
  newApp,
}) => {
  const breakglass = { clocks: { disconnect: '8s' } };
  const portal = await newPortal({ config: { glidepath: { breakglass } } });
  const app = await newApp({ portal });
  const shell = await openShell(app, {
    mode: 'live',
    processAccess: true,
    processControl: true,
  });
  const [bash, child] = ['bash', 'child'].map(name => `${name}-${shell.id}`);
  shell.type(`exec -a ${bash} bash\r`);
  await shell.run(
    `setsid -f bash -c 'trap "" HUP TERM; exec -a ${child} sleep 1000'`,
  );
  await expect.poll(() => [bash, child].map(processesNamed)).toEqual([1, 1]);

  await portal.backend.kill();
  await sleep(2000);
  expect([bash, child].map(processesNamed)).toEqual([1, 1]);
  await expect.poll(() => [bash, child].map(processesNamed)).toEqual([0, 0]);
  expect(
    (await listPods(app.namespace))[0].status.containerStatuses,
  ).toMatchObject([{ restartCount: 0, ready: true }]);

  await portal.backend.start();
  expect(await shell.client.reaches(shell.id, 'ended')).toMatchObject({
    endReason: 'shell-lost',
    endDetail: expect.stringContaining('The portal was away for too long'),
    podOutcome: { result: 'restarted' },
  });
  expect(`${await shell.client.recording(shell.id)}`).toContain(child);
  expect(await leftovers(app.namespace)).toEqual([]);
});
