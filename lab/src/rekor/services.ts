import {
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { ports, rekorUrl } from '../addresses.ts';
import { inRun } from '../paths.ts';
import { answers, listens } from '../process/probes.ts';
import { run } from '../process/run.ts';
import type { ServiceSpec } from '../process/Service.ts';
import { doorway } from '../sandbox/doorway.ts';
import { readState } from '../sandbox/state.ts';
import { inRekorBuild } from './build.ts';
import { RELAY_SOCKET } from './relay.ts';

// In the lab's own /run, because a path in the checkout may be too long for a socket.
const DATABASE_SOCKET = '/run/rekor-db.sock';
const dsn = (database: string) => `root@unix(${DATABASE_SOCKET})/${database}`;

const data = inRun('rekor-db');
const treeFile = inRun('rekor.tree');

function mariadb(directory: string, ...args: string[]) {
  const libraries = globSync(inRekorBuild('mariadb/{usr/,}lib/*-linux-gnu'));
  return {
    command: [
      inRekorBuild('mariadb/usr/sbin/mariadbd'),
      ...['--no-defaults', '--user=root', '--skip-grant-tables'],
      `--basedir=${inRekorBuild('mariadb/usr')}`,
      `--datadir=${directory}`,
      ...['--skip-networking', '--innodb-log-file-size=8M'],
      // The data goes with the lab, so it need only outlive a process.
      '--innodb-flush-log-at-trx-commit=2',
      ...args,
    ],
    env: { ...process.env, LD_LIBRARY_PATH: libraries.join(':') },
  };
}

export async function createLogDatabase(): Promise<void> {
  if (existsSync(data)) return;
  const draft = `${data}.next`;
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft);
  const { command, env } = mariadb(draft, '--bootstrap');
  const schema = readFileSync(inRekorBuild('schema.sql'), 'utf8');
  await run(command, {
    env,
    input: [
      ...['CREATE DATABASE search;', 'CREATE DATABASE trillian;'],
      'USE trillian;',
      // This mode takes any line that ends in a semicolon for the end of a statement.
      schema.replace(/(#|--).*/g, ''),
    ].join('\n'),
  });
  renameSync(draft, data);
}

export function logDatabase(): ServiceSpec {
  return {
    ...mariadb(data, `--socket=${DATABASE_SOCKET}`),
    probe: () => listens({ path: DATABASE_SOCKET }),
  };
}

function trillian(part: string, port: number, ...args: string[]): ServiceSpec {
  return {
    command: [
      inRekorBuild('bin', `trillian_log_${part}`),
      `--mysql_uri=${dsn('trillian')}`,
      `--rpc_endpoint=127.0.0.1:${port}`,
      ...['--http_endpoint=', '--quota_system=noop'],
      ...args,
    ],
    probe: () => listens({ host: '127.0.0.1', port }),
  };
}

export const trillianServer = () => trillian('server', ports.trillianServer);

export const trillianSigner = () =>
  trillian(
    'signer',
    ports.trillianSigner,
    '--force_master',
    '--sequencer_interval=500ms',
  );

export function rekor(): ServiceSpec {
  const lab = readState();
  if (lab.otherRekor) return doorway(ports.rekor, RELAY_SOCKET);

  const key = inRun('rekor.key');
  writeFileSync(key, lab.secrets.logKey, { mode: 0o600 });
  // Told no tree, Rekor makes one. Every later start must name it, or the log would begin again.
  const tree = existsSync(treeFile) ? readFileSync(treeFile, 'utf8') : '0';
  return {
    command: [
      ...[inRekorBuild('bin/rekor-server'), 'serve', `--port=${ports.rekor}`],
      '--rekor_server.address=127.0.0.1',
      // Checkpoints carry this name, and verifiers look for it in the log's URL.
      '--rekor_server.hostname=127.0.0.1',
      `--rekor_server.signer=${key}`,
      `--trillian_log_server.port=${ports.trillianServer}`,
      `--trillian_log_server.tlog_id=${tree}`,
      '--enable_stable_checkpoint=false',
      '--search_index.storage_provider=mysql',
      `--search_index.mysql.dsn=${dsn('search')}`,
    ],
    cwd: inRun(),
    probe: async () => {
      const log = await answers(`${rekorUrl()}/api/v1/log`);
      writeFileSync(treeFile, JSON.parse(log).treeID);
    },
  };
}
