import { messageOf } from '../LabError.ts';
import { bringUp, stopLabOnSignal } from '../lifecycle.ts';
import { startPostgres, stopSyncingPostgres } from '../postgres.ts';
import { say } from '../progress.ts';
import { startRekor } from '../rekor/start.ts';
import { control } from '../sandbox/control.ts';
import { destroySandbox } from '../sandbox/launch.ts';
import { endToEndTests, goTests, jestTests, nodeTests } from './runners.ts';
import type { StageName } from './stageNames.ts';
import { lint } from './static.ts';
import {
  describe,
  describeFailure,
  NOTHING,
  sum,
  type Tally,
} from './tally.ts';
import { types } from './types.ts';

/** Runs every stage, whatever fails. A lab that was started for them is stopped afterwards. */
export async function runStages(names: StageName[]): Promise<Tally> {
  // It starts beside the stages that need no lab. Those that do report a failure.
  const started = names.some(name => name === 'jest' || name === 'e2e')
    ? startLab()
    : undefined;
  started?.catch(() => {});
  const inTheLab = (stage: () => Promise<Tally>) => async () => {
    await started;
    return stage();
  };

  const results = new Map(names.map(name => [name, NOTHING]));
  async function run(
    name: StageName,
    part: () => Promise<Tally>,
    title: string = name,
  ) {
    if (!results.has(name)) return;
    say(`Stage ${title}`);
    const tally = await part().catch(error => {
      console.error(`lab: ${messageOf(error)}`);
      return { ...NOTHING, failures: [{ name, error: messageOf(error) }] };
    });
    results.set(name, sum([results.get(name) ?? NOTHING, tally]));
  }

  await Promise.all([run('lint', lint), run('types', types)]);
  await run(
    'e2e',
    inTheLab(() => endToEndTests('parallel')),
  );
  // The faults come one at a time, and all of these spend much of theirs waiting.
  await Promise.all([
    run(
      'e2e',
      inTheLab(() => endToEndTests('faults')),
      'e2e, the faults',
    ),
    run('go', goTests),
    run('node', nodeTests),
  ]);
  const isOurs = await started?.catch(() => false);
  await run(
    'jest',
    inTheLab(async () => {
      if (isOurs) await keepOnlyWhatJestUses();
      return jestTests();
    }),
  );
  if (isOurs) await destroySandbox();

  const total = sum([...results.values()]);
  // Again, because a failure in an early stage is thousands of lines up.
  for (const failure of total.failures)
    console.log(`\n${describeFailure(failure)}`);
  console.log();
  for (const [name, { passed, failures, skipped }] of results) {
    console.log(
      `${name.padEnd(6)} passed: ${passed}  failed: ${failures.length}  skipped: ${skipped}`,
    );
  }
  console.log(describe(total));
  return total;
}

/** It uses PostgreSQL and Rekor. Even at rest, the others would take a tenth of a core. */
async function keepOnlyWhatJestUses(): Promise<void> {
  const cluster = [
    'coredns',
    'kubelet',
    'controller-manager',
    'scheduler',
    'apiserver',
    'etcd',
  ];
  for (const service of ['backend-1', 'minio', ...cluster])
    await control(service, 'kill');
  await startPostgres();
  await stopSyncingPostgres();
}

async function startLab(): Promise<boolean> {
  const started = await bringUp({ database: 'sqlite', replicas: 1 });
  if (started) stopLabOnSignal();
  else
    say(
      'Using the running lab. It has the code of its last lab/up or lab/refresh.',
    );
  // The tests that need no Rekor still have something to tell.
  await startRekor().catch(error =>
    console.error(
      `lab: The tests that need Rekor will fail. ${messageOf(error)}`,
    ),
  );
  return started;
}
