import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installWorkspace } from '../install/workspace.ts';
import { say } from '../progress.ts';
import { parseArguments } from './arguments.ts';

export async function main(args: string[]): Promise<void> {
  parseArguments('lab/try-release', { args });
  await installWorkspace();
  const directory = mkdtempSync(join(tmpdir(), 'breakglass-release-'));
  try {
    // Not imported sooner, because it needs the libraries that have just been installed.
    const { tryPackages } = await import('../release/tryPackages.ts');
    await tryPackages(directory);
    say('passed');
  } finally {
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
