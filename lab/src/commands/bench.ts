import { installChromium } from '../install/browsers.ts';
import { install, tools } from '../install/conda.ts';
import { bringUp, stopLabOnSignal } from '../lifecycle.ts';
import { inCheckout } from '../paths.ts';
import { attempt } from '../process/run.ts';
import { inside, insideEnvironment } from '../sandbox/inside.ts';
import { destroySandbox } from '../sandbox/launch.ts';
import { refuseOtherCluster } from '../sandbox/state.ts';
import { parseArguments } from './arguments.ts';

const USAGE = 'lab/bench [--json] [--database sqlite|postgres] [GROUP…]';

export async function main(args: string[]): Promise<void> {
  parseArguments(USAGE, {
    args,
    options: { json: { type: 'boolean' }, database: { type: 'string' } },
    allowPositionals: true,
  });
  refuseOtherCluster('lab/bench');
  const started = await bringUp({ database: 'sqlite', replicas: 1 });
  if (started) stopLabOnSignal();
  try {
    // Not imported sooner, because it needs the libraries that have just been installed.
    const { startRekor } = await import('../rekor/start.ts');
    // Nothing can be fetched from inside the lab.
    await Promise.all([
      startRekor(),
      installChromium(),
      install(tools.postgres),
    ]);
    const { ok } = await attempt(
      inside(['node', inCheckout('e2e/bench/main.ts'), ...args]),
      { env: insideEnvironment(), echo: true },
    );
    process.exitCode = ok ? 0 : 1;
  } finally {
    if (started) await destroySandbox();
  }
}
