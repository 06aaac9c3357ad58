import { writeFileSync } from 'node:fs';
import { shopDatabaseObjects } from '../demo/database.ts';
import { demoNamespaces } from '../demo/namespaces.ts';
import { webWorkload } from '../demo/workload.ts';
import { inRun } from '../paths.ts';
import { succeeds, waitFor } from '../poll.ts';
import { kubectl, type Kubectl, listOf } from './kubectl.ts';

export const IDENTITY = { namespace: 'backstage', name: 'breakglass' };
export const identityTokenFile = inRun('breakglass.token');

function create(items: object[]): Promise<string> {
  return kubectl(['create', '--filename=-'], listOf(items));
}

/** Makes break-glass's own service account, and a token for the portal. */
export async function createIdentity(): Promise<void> {
  await create([
    {
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: IDENTITY.namespace },
    },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: IDENTITY },
  ]);
  await issueToken(IDENTITY, '8760h', kubectl);
}

export async function issueToken(
  { namespace, name }: typeof IDENTITY,
  duration: string,
  admin: Kubectl,
): Promise<void> {
  const token = await admin([
    ...['create', 'token', name],
    ...[`--namespace=${namespace}`, `--duration=${duration}`],
  ]);
  writeFileSync(identityTokenFile, token.trim(), { mode: 0o600 });
}

/** Before the manifests, which bind owners in one of them. */
export async function createDemoNamespaces(): Promise<void> {
  await create([...demoNamespaces, ...shopDatabaseObjects()]);
}

export async function deployDemoApps(): Promise<void> {
  await create(
    demoNamespaces.flatMap(({ metadata }) => webWorkload(metadata.name)),
  );
}

export async function waitForDemoApps(): Promise<void> {
  await kubectl([
    'wait',
    'deployments',
    '--all',
    '--all-namespaces',
    '--for=jsonpath={.status.readyReplicas}=2',
    '--timeout=240s',
  ]);
}

export async function waitForNode(): Promise<void> {
  await waitFor(
    'the node (see .lab/logs/kubelet.log)',
    () =>
      succeeds(
        kubectl([
          'wait',
          'nodes/lab',
          '--for=condition=Ready',
          '--timeout=10s',
        ]),
      ),
    { intervalMs: 500 },
  );
}
