import { chownSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { ports, postgresUrl } from './addresses.ts';
import { binOf, tools } from './install/conda.ts';
import { inRun } from './paths.ts';
import { withLock } from './process/lock.ts';
import { run } from './process/run.ts';
import type { ServiceSpec } from './process/Service.ts';
import { control } from './sandbox/control.ts';
import { runInside } from './sandbox/inside.ts';

const NOBODY = 65534;
const data = inRun('postgres');

/** PostgreSQL refuses root, yet its files may lie below a directory that only root can enter. */
function unprivileged(program: string, ...args: string[]): string[] {
  return [
    ...['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'],
    ...[
      '--securebits=+no_setuid_fixup',
      '--inh-caps=+dac_read_search',
      '--ambient-caps=+dac_read_search',
    ],
    binOf(tools.postgres, program),
    ...args,
  ];
}

export function postgresServer(
  directory: string,
  address: string,
  more: string[],
): ServiceSpec {
  const settings = [
    `listen_addresses=${address}`,
    `port=${ports.postgres}`,
    'unix_socket_directories=',
    // The default leaves files in the host's /dev/shm when the lab is killed.
    'dynamic_shared_memory_type=sysv',
    ...more,
  ];
  return {
    command: unprivileged(
      'postgres',
      '-D',
      directory,
      ...settings.flatMap(setting => ['-c', setting]),
    ),
    stopSignal: 'SIGINT',
    probe: () =>
      run([
        'pg_isready',
        `--host=${address}`,
        `--port=${ports.postgres}`,
        '--username=postgres',
      ]),
  };
}

/** For the portal's own data. */
export const postgres = () =>
  postgresServer(data, '127.0.0.1', ['max_connections=400']);

/** `access` is the lines of its pg_hba.conf. */
export async function createDataDirectory(
  directory: string,
  access: string[],
): Promise<void> {
  await withLock(`${directory}.lock`, async () => {
    if (existsSync(`${directory}/PG_VERSION`)) return;
    mkdirSync(directory, { recursive: true });
    chownSync(directory, NOBODY, NOBODY);
    const options = [
      '--username=postgres',
      '--auth=trust',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
    ];
    await run(unprivileged('initdb', ...options, directory), {
      name: 'initdb',
    });
    writeFileSync(`${directory}/pg_hba.conf`, access.join('\n'));
  });
}

export async function startPostgres(): Promise<void> {
  await createDataDirectory(data, ['host all all 127.0.0.1/32 trust']);
  await control('postgres', 'start');
}

/** For a lab that is about to be thrown away. Each database that is made or dropped would wait for the disk. */
export async function stopSyncingPostgres(): Promise<void> {
  await runInside([
    ...['psql', postgresUrl],
    '--command=alter system set fsync = off',
    '--command=select pg_reload_conf()',
  ]);
}
