import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installChromium } from '../install/browsers.ts';
import { LabError } from '../LabError.ts';
import { bringUp, stopLabOnSignal } from '../lifecycle.ts';
import { say } from '../progress.ts';
import { destroySandbox } from '../sandbox/launch.ts';
import { VARIANTS } from '../trial/variants.ts';
import { parseArguments } from './arguments.ts';

const NAMES = VARIANTS.map(({ name }) => name);
const USAGE = `lab/try-install [${NAMES.join('|')}]…`;

export async function main(args: string[]): Promise<void> {
  const { positionals } = parseArguments(USAGE, {
    args,
    allowPositionals: true,
  });
  const unknown = positionals.find(name => !NAMES.includes(name));
  if (unknown !== undefined)
    throw new LabError(`There is no variant '${unknown}'. Usage: ${USAGE}`);
  const variants = VARIANTS.filter(
    ({ name }) => positionals.length === 0 || positionals.includes(name),
  );

  if (!(await bringUp({ database: 'sqlite', replicas: 0 })))
    throw new LabError(
      'This empties the cluster, so it needs a lab of its own. Run lab/down first.',
    );
  stopLabOnSignal();
  const directory = mkdtempSync(join(tmpdir(), 'breakglass-trial-'));
  process.on('exit', () =>
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 }),
  );
  try {
    // Not imported sooner, because they need the libraries that have just been installed.
    const { startRekor } = await import('../rekor/start.ts');
    const { Trial } = await import('../trial/Trial.ts');
    await Promise.all([startRekor(), installChromium()]);
    const trial = new Trial(directory);
    for (const variant of variants) {
      await trial.follow(variant);
      say(`${variant.name}: passed`);
    }
  } finally {
    await destroySandbox();
  }
}
