import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import {
  chmod,
  glob,
  mkdir,
  mkdtemp,
  readFile,
  rm,
  writeFile,
} from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { hostArchitecture, type Architecture } from './architecture.ts';
import { writeOciArchive, type ImageConfig } from './oci.ts';
import { run } from './run.ts';
import { assembleToolbox } from './toolbox.ts';

export interface BuildOptions {
  cacheDir: string;
  /** The path of the `go` program. */
  go: string;
  /** The full reference, such as `registry.example/debug:1`. */
  name: string;
  architecture?: Architecture;
  log?: (line: string) => void;
}

const PACKAGE = join(import.meta.dirname, '..');
const SUPERVISOR = '/usr/local/bin/breakglass-supervisor';

const CONFIG: ImageConfig = {
  User: '65532:65532',
  Cmd: ['/bin/bash'],
  WorkingDir: '/',
  Env: [
    'PATH=/usr/local/bin:/usr/bin',
    'LANG=C.UTF-8',
    'SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt',
    'PAGER=less',
    'EDITOR=vi',
    // The home directory is read-only, and these would complain of it.
    'LESSHISTFILE=-',
    'PSQL_HISTORY=/dev/null',
    'REDISCLI_HISTFILE=/dev/null',
  ],
  Labels: { 'org.opencontainers.image.title': 'Tower break-glass debug image' },
};

/** Builds the image, unless the cache holds one from the same recipe, source and compiler. */
export async function buildDebugImage(
  options: BuildOptions,
): Promise<{ archive: string; digest: string }> {
  const { go, name, log, architecture = hostArchitecture() } = options;
  const cacheDir = resolve(options.cacheDir);
  const key = await hashInputs([
    name,
    architecture,
    await run(go, ['version']),
  ]);
  const archive = join(cacheDir, `debug-image-${key}.tar`);
  const digestFile = `${archive}.digest`;
  if (existsSync(archive) && existsSync(digestFile)) {
    return { archive, digest: await readFile(digestFile, 'utf8') };
  }

  await mkdir(cacheDir, { recursive: true });
  const rootfs = await mkdtemp(join(cacheDir, 'rootfs-'));
  try {
    await assembleToolbox(rootfs, { cacheDir, architecture, log });
    log?.('Compiling the supervisor');
    await run(
      go,
      [
        'build',
        '-trimpath',
        '-buildvcs=false',
        '-ldflags=-s -w',
        '-o',
        join(rootfs, SUPERVISOR),
        '.',
      ],
      {
        cwd: join(PACKAGE, 'supervisor'),
        env: {
          CGO_ENABLED: '0',
          GOOS: 'linux',
          GOARCH: architecture,
          GOTOOLCHAIN: 'local',
          GOPROXY: 'off',
          GOFLAGS: '',
        },
      },
    );
    await chmod(join(rootfs, SUPERVISOR), 0o755);
    log?.('Writing the image');
    const { digest } = await writeOciArchive({
      rootfs,
      name,
      config: CONFIG,
      archive,
      architecture,
    });
    await writeFile(digestFile, digest);
    return { archive, digest };
  } finally {
    await rm(rootfs, { recursive: true, force: true });
  }
}

async function hashInputs(settings: string[]): Promise<string> {
  const patterns = [
    'src/!(*.test).ts',
    'supervisor/{go.mod,{.,broker,held,proc}/!(*_test).go}',
    'rootfs/**',
  ];
  const entries = await Array.fromAsync(
    glob(patterns, { cwd: PACKAGE, withFileTypes: true }),
  );
  const files = entries
    .filter(entry => entry.isFile())
    .map(entry => resolve(PACKAGE, entry.parentPath, entry.name));
  const hash = createHash('sha256').update(JSON.stringify(settings));
  for (const file of files.sort()) {
    hash.update(
      JSON.stringify([
        file.slice(PACKAGE.length),
        await readFile(file, 'utf8'),
      ]),
    );
  }
  return hash.digest('hex').slice(0, 16);
}
