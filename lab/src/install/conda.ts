import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cache } from '../paths.ts';
import { withLock } from '../process/lock.ts';
import { run } from '../process/run.ts';
import { step } from '../progress.ts';

export interface Tool {
  name: string;
  version: string;
  /** Packages of conda-forge, each taken at `version` unless it names its own. */
  packages: string[];
}

function tool(name: string, version: string, packages = [name]): Tool {
  return { name, version, packages };
}

export const kubernetes = {
  '1.30': tool('kubernetes', '1.30.3', ['kubernetes-server']),
  '1.34': tool('kubernetes', '1.34.3', [
    'kubernetes-server',
    'kubernetes-node',
    'kubernetes-client',
  ]),
};
export type KubernetesVersion = keyof typeof kubernetes;

export const tools = {
  kubernetes: kubernetes['1.34'],
  etcd: tool('etcd', '3.4.16'),
  coredns: tool('coredns', '1.8.4'),
  minio: tool('minio', '2025.01.20.14.49.07', ['minio-server']),
  mc: tool('mc', '2025.08.13.08.35.41', ['minio-client']),
  cosign: tool('cosign', '3.0.4'),
  go: tool('go', '1.26.3', ['go-nocgo']),
  postgres: tool('postgres', '17.10', ['postgresql']),
  shellcheck: tool('shellcheck', '0.11.0'),
  actionlint: tool('actionlint', '1.7.12'),
  helm: tool('helm', '4.2.0', ['kubernetes-helm']),
  nginx: tool('nginx', '1.31.1'),
  oras: tool('oras', '1.2.3'),
  crane: tool('crane', '0.21.6'),
  tmux: tool('tmux', '3.5a'),
  asciinema: tool('asciinema', '2.4.0', ['asciinema', 'python=3.12']),
};

/** For Node's native addons, on a machine that has no compiler. */
export const compiler = tool('compiler', '14', [
  'gcc',
  'gxx',
  'make=4',
  'python=3.12',
]);

const prefixOf = ({ name, version }: Tool) =>
  join(cache, 'tools', `${name}-${version}`);
const markerOf = (wanted: Tool) => join(prefixOf(wanted), '.complete');

export const binOf = (wanted: Tool, program = '') =>
  join(prefixOf(wanted), 'bin', program);
export const isInstalled = (wanted: Tool) => existsSync(markerOf(wanted));

export async function install(...wanted: Tool[]): Promise<void> {
  for (const each of wanted) {
    if (isInstalled(each)) continue;
    // One lock for all of them: micromamba's package cache takes one writer at a time.
    await withLock(join(cache, 'tools/.lock'), async () => {
      if (isInstalled(each)) return;
      await step(`Installing ${each.name} ${each.version}`, () => create(each));
    });
  }
}

async function create(wanted: Tool): Promise<void> {
  rmSync(prefixOf(wanted), { recursive: true, force: true });
  await run([
    ...[
      'micromamba',
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefixOf(wanted),
    ],
    ...['--override-channels', '--channel', 'conda-forge'],
    ...wanted.packages.map(name =>
      name.includes('=') ? name : `${name}=${wanted.version}`,
    ),
  ]);
  writeFileSync(markerOf(wanted), '');
}
