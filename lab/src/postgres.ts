import { chownSync, existsSync, mkdirSync } from 'node:fs';
import { ports, postgresUrl } from './addresses.ts';
import { binOf, install, tools } from './install/conda.ts';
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

export function postgres(): ServiceSpec {
  const settings = [
    'listen_addresses=127.0.0.1',
    `port=${ports.postgres}`,
    'unix_socket_directories=',
    'max_connections=400',
    // The default leaves files in the host's /dev/shm when the lab is killed.
    'dynamic_shared_memory_type=sysv',
  ];
  return {
    command: unprivileged(
      'postgres',
      '-D',
      data,
      ...settings.flatMap(setting => ['-c', setting]),
    ),
    stopSignal: 'SIGINT',
    probe: () =>
      run([
        'pg_isready',
        '--host=127.0.0.1',
        `--port=${ports.postgres}`,
        '--username=postgres',
      ]),
  };
}

export async function startPostgres(): Promise<void> {
  await install(tools.postgres);
  await withLock(`${data}.lock`, async () => {
    if (existsSync(`${data}/PG_VERSION`)) return;
    mkdirSync(data, { recursive: true });
    chownSync(data, NOBODY, NOBODY);
    const options = [
      '--username=postgres',
      '--auth=trust',
      '--encoding=UTF8',
      '--locale=C',
      '--no-sync',
    ];
    await run(unprivileged('initdb', ...options, data), { name: 'initdb' });
  });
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
