// The shop's database: PostgreSQL on the node, with TLS, which pods find by a Service's name.
import { nodeAddress, ports } from '../addresses.ts';
import { pki } from '../cluster/pki.ts';
import { inRun } from '../paths.ts';
import { createDataDirectory, postgresServer } from '../postgres.ts';
import type { ServiceSpec } from '../process/Service.ts';
import { control } from '../sandbox/control.ts';
import { runInside } from '../sandbox/inside.ts';
import { shopDatabase } from './workload.ts';

const data = inRun('shop-database');
const { host, user, name, password } = shopDatabase;

export function shopDatabaseServer(): ServiceSpec {
  return postgresServer(data, nodeAddress, [
    'ssl=on',
    `ssl_cert_file=${pki('database.crt')}`,
    `ssl_key_file=${pki('database.key')}`,
    'shared_buffers=16MB',
    'fsync=off',
  ]);
}

export async function startShopDatabase(): Promise<void> {
  await createDataDirectory(data, [
    `host all postgres ${nodeAddress}/32 trust`,
    `hostssl ${name} ${user} all scram-sha-256`,
  ]);
  await control('shop-database', 'start');
  await runInside([
    ...['psql', `postgresql://postgres@${nodeAddress}:${ports.postgres}`],
    ...[
      `create user ${user} password '${password}'`,
      `create database ${name} owner ${user}`,
      `\\connect ${name}`,
      `set role ${user}`,
      "create table orders as select * from (values (1, 'shipped'), (2, 'paid'), (3, 'stuck')) as t (id, state)",
    ].map(command => `--command=${command}`),
    '--set=ON_ERROR_STOP=1',
  ]);
}

/** Headless, because the lab has no kube-proxy. */
export function shopDatabaseObjects(): object[] {
  const [service, namespace] = host.split('.');
  const metadata = { name: service, namespace };
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { clusterIP: 'None', ports: [{ port: ports.postgres }] },
    },
    {
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: {
        ...metadata,
        labels: { 'kubernetes.io/service-name': service },
      },
      addressType: 'IPv4',
      ports: [{ name: '', port: ports.postgres }],
      endpoints: [{ addresses: [nodeAddress], conditions: { ready: true } }],
    },
  ];
}
