import { expect } from '@playwright/test';
import {
  apiServerUrl,
  applyManifests,
  type ControlPlane,
  type KubernetesVersion,
  run,
  startControlPlane,
} from 'lab';
import { request } from 'node:https';
import { load, loadAll } from 'js-yaml';
import { kubectl } from '../support/kubectl.ts';
import { type Call, objects } from './objects.ts';

/** The newest Kubernetes that is supported, and the oldest. */
export const versions: { version: KubernetesVersion; tag: string[] }[] = [
  { version: '1.34', tag: [] },
  { version: '1.30', tag: ['@full'] },
];

export interface Answer<T = unknown> {
  status: number;
  /** Why it failed, or nothing. */
  message: string;
  warning?: string;
  body: T;
}

export interface Cluster {
  kubeconfig: string;
  /** As its admin, unless the call names someone or a bearer token is given. */
  send<T>(call: Call, token?: string): Promise<Answer<T>>;
  /** Repeats the call until caches have caught up and it succeeds. */
  settle(call: Call): Promise<void>;
  /** Returns once the policies are in force. */
  install(flags: string[]): Promise<void>;
  stop(): Promise<void>;
}

/** An API server of a test's own, with no node. */
export async function startCluster(
  version: KubernetesVersion,
): Promise<Cluster> {
  return connect(await startControlPlane(version));
}

export function labCluster(): Promise<Cluster> {
  return connect({
    url: apiServerUrl,
    kubeconfig: process.env.KUBECONFIG ?? '',
    stop: async () => {},
  });
}

async function connect({
  url,
  kubeconfig,
  stop,
}: ControlPlane): Promise<Cluster> {
  const { clusters, users } = load(
    await kubectl(['config', 'view', '--raw', '--flatten'], { kubeconfig }),
  ) as {
    clusters: { cluster: Record<string, string> }[];
    users: { user: Record<string, string> }[];
  };
  const tls = {
    ca: atob(clusters[0].cluster['certificate-authority-data']),
    cert: atob(users[0].user['client-certificate-data']),
    key: atob(users[0].user['client-key-data']),
  };

  const send = <T>(call: Call, token?: string) =>
    new Promise<Answer<T>>((resolve, reject) => {
      const options = {
        ...(token ? { ca: tls.ca } : tls),
        method: call.method,
        headers: {
          ...headersOf(call),
          ...(token && { Authorization: `Bearer ${token}` }),
        },
      };
      request(url + call.path, options, async response => {
        const body = JSON.parse(
          Buffer.concat(await response.toArray()).toString(),
        );
        const warning = response.headers.warning;
        resolve({
          status: response.statusCode ?? 0,
          message: body.message ?? '',
          warning,
          body,
        });
      })
        .on('error', reject)
        .end(call.body && JSON.stringify(call.body));
    });

  return {
    kubeconfig,
    send,
    stop,
    settle: call =>
      expect
        .poll(async () => verdictOf(await send(call)), { message: call.path })
        .toBe('admitted'),
    async install(flags) {
      const rendered = await run(['breakglass', 'manifests', ...flags]);
      await applyManifests(loadAll(rendered), (args, input) =>
        kubectl(args, { kubeconfig, input }),
      );
    },
  };
}

function headersOf({ method, as }: Call) {
  const extra = Object.entries(as?.extra ?? {}).map(([key, value]) => [
    `Impersonate-Extra-${encodeURIComponent(key)}`,
    value,
  ]);
  return {
    'Content-Type': `application/${method === 'PATCH' ? 'strategic-merge-patch+json' : 'json'}`,
    ...(as && { 'Impersonate-User': as.username }),
    ...(as?.groups && { 'Impersonate-Group': as.groups }),
    ...Object.fromEntries(extra),
  };
}

/** `admitted`, or the reason why not. An exec that gets as far as looking for the pod's node has passed admission. */
export function verdictOf({ status, message }: Answer): string {
  return status < 300 || message.includes('does not have a host assigned')
    ? 'admitted'
    : message;
}

export function refusedBy(policy: string, message = ''): RegExp {
  const text = message.replace(/[^\w\s]/g, '\\$&');
  return new RegExp(
    `ValidatingAdmissionPolicy 'tower-breakglass-${policy}' .* denied request: .*${text}`,
  );
}

export async function addNamespace(
  cluster: Cluster,
  name: string,
  labels: Record<string, string>,
): Promise<void> {
  await cluster.settle({
    method: 'POST',
    path: '/api/v1/namespaces',
    body: { metadata: { name, labels } },
  });
  await cluster.settle({
    method: 'GET',
    path: `/api/v1/namespaces/${name}/serviceaccounts/default`,
  });
}

/** Takes RBAC out of the question for this caller in this namespace. */
export function allowAll(
  cluster: Cluster,
  namespace: string,
  username: string,
): Promise<void> {
  const body = {
    metadata: { generateName: 'admin-' },
    roleRef: { kind: 'ClusterRole', name: 'cluster-admin' },
    subjects: [{ kind: 'User', name: username }],
  };
  return cluster.settle({
    method: 'POST',
    path: objects.bindingsPath(namespace),
    body,
  });
}
