import { generateKeyPairSync } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Change } from './plan';

export const secretsVariable = 'BREAKGLASS_SECRETS';

function realPathOf(path: string): string {
  return existsSync(path)
    ? realpathSync(path)
    : join(realPathOf(dirname(path)), basename(path));
}

/** The top of the git repository that holds the working directory, or else that directory. */
function repository(directory = realpathSync('.')): string {
  if (existsSync(join(directory, '.git'))) return directory;
  return directory === dirname(directory)
    ? realpathSync('.')
    : repository(dirname(directory));
}

export function secretsDirectory(given = process.env[secretsVariable]): string {
  if (!given)
    throw new Error(
      `name a private directory for the keys, outside this repository, with --secrets or ${secretsVariable}`,
    );
  if (given.startsWith('~'))
    throw new Error(`your shell did not expand ${given}. Write $HOME for ~`);
  const directory = realPathOf(resolve(given));
  if (`${directory}${sep}`.startsWith(`${repository()}${sep}`))
    throw new Error(
      `${directory} is inside this repository, where a key could be committed. Choose a directory outside it`,
    );
  return directory;
}

/** For its owner alone. It never replaces a file. */
export async function writeSecret(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, text, { flag: 'wx', mode: 0o600 });
}

export function planAnchorKey(file: string): Change[] {
  if (existsSync(file)) return [];
  return [
    {
      title: `Make the anchor key, in ${file}`,
      async apply() {
        const { privateKey } = generateKeyPairSync('ec', {
          namedCurve: 'P-256',
        });
        await writeSecret(
          file,
          `${privateKey.export({ type: 'pkcs8', format: 'pem' })}`,
        );
      },
    },
  ];
}
