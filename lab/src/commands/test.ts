import { STAGE_NAMES } from '../checks/stageNames.ts';
import { installChromium, installFirefox } from '../install/browsers.ts';
import { install, kubernetes, tools } from '../install/conda.ts';
import { installWorkspace } from '../install/workspace.ts';
import { LabError } from '../LabError.ts';
import { buildRekor } from '../rekor/build.ts';
import { findLab, refuseOtherCluster } from '../sandbox/state.ts';
import { parseArguments } from './arguments.ts';

const USAGE = `lab/test [--full] [${STAGE_NAMES.join('|')}]…`;

export async function main(args: string[]): Promise<void> {
  const { values, positionals } = parseArguments(USAGE, {
    args,
    options: { full: { type: 'boolean' } },
    allowPositionals: true,
  });
  const unknown = positionals.find(
    name => !STAGE_NAMES.some(stage => stage === name),
  );
  if (unknown !== undefined)
    throw new LabError(`There is no stage '${unknown}'. Usage: ${USAGE}`);
  const stages = STAGE_NAMES.filter(
    name => positionals.length === 0 || positionals.includes(name),
  );
  if (stages.includes('e2e')) refuseOtherCluster('lab/test e2e');
  if (values.full) process.env.LAB_FULL = '1';

  // Begun now, to use the time that Yarn spends waiting. The stage that needs it reports a failure.
  if (stages.includes('e2e') && !findLab()?.otherRekor)
    buildRekor().catch(() => {});

  await Promise.all([
    installWorkspace(),
    install(
      ...Object.values(tools),
      ...(values.full ? Object.values(kubernetes) : []),
    ),
    stages.includes('e2e') &&
      installChromium().then(() =>
        values.full ? installFirefox() : undefined,
      ),
  ]);
  // Not imported sooner, because it needs the libraries that have just been installed.
  const { runStages } = await import('../checks/stages.ts');
  const { failures } = await runStages(stages);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
