import { randomUUID } from 'node:crypto';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { minioUrl } from '../addresses.ts';
import { kubectl, listOf } from '../cluster/kubectl.ts';
import { IDENTITY } from '../cluster/provision.ts';
import { webWorkload } from '../demo/workload.ts';
import { attempt } from '../process/run.ts';
import { Service } from '../process/Service.ts';
import {
  anchorSettings,
  inside,
  insideEnvironment,
  STORE_USER,
} from '../sandbox/inside.ts';
import { requireLab } from '../sandbox/state.ts';
import type { Variant } from './variants.ts';

/** The component that create-app puts in a new catalog. */
const APP = 'example-website';
const INSTALLED_KINDS = [
  'clusterrolebindings',
  'clusterroles',
  'validatingadmissionpolicybindings',
  'validatingadmissionpolicies',
  'namespaces',
];

/** Makes the lab a site that has an app and nothing of break-glass. Answers the guide's variables for it. */
export async function prepareSite({
  name,
}: Variant): Promise<NodeJS.ProcessEnv> {
  const lab = requireLab();
  await uninstall();

  const namespace = `trial-${name}-${randomUUID().slice(0, 4)}`;
  const flight = `${namespace}-prod`;
  await deployApp(namespace, {});
  await deployApp(flight, { 'hangar.io/app': APP, 'hangar.io/env': 'prod' });
  return {
    APP,
    NAMESPACE: namespace,
    FLIGHT_NAMESPACE: flight,
    IMAGE: lab.debugImage,
    ADMINS: 'group:default/guests',
    CLUSTER: 'second',
    CONTEXT: 'further',
    OPERATORS: 'system:masters',
    STORE: 'lab',
    STORE_URL: minioUrl,
    BUCKET: namespace,
    REKOR_URL: anchorSettings(lab).LAB_REKOR_URL,
    TOWER_BREAKGLASS_MINIO_ACCESS_KEY: undefined,
    TOWER_BREAKGLASS_MINIO_SECRET_KEY: undefined,
    TOWER_BREAKGLASS_ANCHOR_KEY: undefined,
  };
}

/** Ready when it has written its kubeconfig to `file`. */
export function furtherCluster(file: string): Service {
  const main = join(import.meta.dirname, 'furtherClusterMain.ts');
  return new Service('trial-further-cluster', () => ({
    command: inside([process.execPath, main, APP, file]),
    env: insideEnvironment(),
    probe: () => access(file),
  }));
}

/** Removes what the lab, or the last variant, installed. */
async function uninstall(): Promise<void> {
  await kubectl([
    'delete',
    INSTALLED_KINDS.join(),
    '--selector=app.kubernetes.io/managed-by=tower-breakglass',
  ]);
  await kubectl([
    'delete',
    '--ignore-not-found',
    'namespace',
    IDENTITY.namespace,
    'breakglass-portal',
  ]);
  await kubectl(['delete', 'namespaces', '--selector=hangar.io/app']);
  await attempt(inside(['mc', 'admin', 'user', 'remove', 'lab', STORE_USER]), {
    env: insideEnvironment(),
  });
}

async function deployApp(
  name: string,
  labels: Record<string, string>,
): Promise<void> {
  await kubectl(
    ['create', '--filename=-'],
    listOf([
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } },
      ...webWorkload(name, { replicas: 1 }),
    ]),
  );
  await kubectl([
    'rollout',
    'status',
    'deployment/web',
    `--namespace=${name}`,
    '--timeout=240s',
  ]);
}
