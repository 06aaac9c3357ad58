import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cache, currentBuild, nodePrefix } from '../paths.ts';
import { binOf, tools } from './conda.ts';

/** Where the node's Debian packages are unpacked. */
export const inDebian = (...parts: string[]) =>
  join(cache, 'tools/debian', ...parts);

export const yarnShims = join(cache, 'tools/yarn');

/** The caller's environment, with the lab's tools first on PATH and none of them calling home. */
export function toolEnvironment(): NodeJS.ProcessEnv {
  const path = [
    yarnShims,
    join(nodePrefix, 'bin'),
    currentBuild('breakglass'),
    ...Object.values(tools).map(tool => binOf(tool)),
    inDebian('usr/bin'),
    inDebian('usr/sbin'),
    ...(process.env.PATH?.split(':') ?? []),
    ...['/usr/sbin', '/usr/bin', '/sbin', '/bin'],
  ];
  return {
    ...process.env,
    PATH: [...new Set(path)].join(':'),
    LAB_CACHE: cache,
    COREPACK_HOME: join(cache, 'corepack'),
    COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
    COREPACK_DEFAULT_TO_LATEST: '0',
    GOTOOLCHAIN: 'local',
    // As the images are built, so that tests and builds share one compiled standard library.
    GOFLAGS: '-trimpath',
    GOPROXY: 'off',
    CGO_ENABLED: '0',
    MINIO_UPDATE: 'off',
    SCARF_ANALYTICS: 'false',
    AWS_EC2_METADATA_DISABLED: 'true',
  };
}

/** Its place differs between Debian releases. */
export function busybox(): string {
  return (
    [inDebian('usr/bin/busybox')].find(existsSync) ?? inDebian('bin/busybox')
  );
}
