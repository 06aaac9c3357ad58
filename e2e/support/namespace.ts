import type {
  V1NamespaceList,
  V1Pod,
  V1PodList,
  V1PodSpec,
} from '@kubernetes/client-node';
import {
  appNamespace,
  callCluster,
  readFromCluster,
  waitFor,
  webWorkload,
} from 'lab';
import { apply } from './kubectl.ts';

export interface NamespaceOptions {
  /** The `hangar.io/env` label, and the end of the namespace's name. Default: `dev`. */
  environment?: string;
  /** Added to the app's and the environment's. Default: `hangar.io/tier: ground`. */
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** Of Deployment `web`. Default: 1. */
  replicas?: number;
  /** Replaces the demo app's. The demo's ConfigMap and Secret are still there to mount. */
  podSpec?: V1PodSpec;
  /** Makes one pod named `web`, which no controller owns, in place of the Deployment. */
  bare?: boolean;
  /** Makes a Job that tries once, in place of the Deployment. */
  job?: boolean;
  /** Created before the pods. */
  objects?: object[];
  /** What to wait for. Default: `ready`. Use `created` for pods that crash. */
  until?: 'ready' | 'created';
}

export interface TestNamespace {
  name: string;
  environment: string;
  /** The names of the pods that it began with. */
  pods: string[];
}

export async function listPods(
  namespace: string,
  selector = '',
): Promise<V1Pod[]> {
  const { items } = await readFromCluster<V1PodList>(
    `/api/v1/namespaces/${namespace}/pods?labelSelector=${encodeURIComponent(selector)}`,
  );
  return items;
}

/** The names of the pods that are not being deleted. */
export async function stayingPods(namespace: string): Promise<string[]> {
  return (await listPods(namespace))
    .filter(({ metadata }) => !metadata?.deletionTimestamp)
    .map(({ metadata }) => metadata?.name ?? '');
}

export function isReady({ status }: V1Pod): boolean {
  return (
    status?.conditions?.some(
      condition => condition.type === 'Ready' && condition.status === 'True',
    ) ?? false
  );
}

export async function createNamespace(
  app: string,
  options: NamespaceOptions = {},
): Promise<TestNamespace> {
  const {
    environment = 'dev',
    labels = { 'hangar.io/tier': 'ground' },
    annotations,
  } = options;
  const {
    replicas = 1,
    podSpec,
    bare,
    job,
    objects = [],
    until = 'ready',
  } = options;
  const name = `${app}-${environment}`;
  const [config, secret, service, deployment] = webWorkload(name, {
    replicas,
    podSpec,
  });
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: deployment.metadata,
    spec: deployment.spec?.template.spec,
  };

  await callCluster(
    'POST',
    '/api/v1/namespaces',
    appNamespace({ name, app, environment, labels, annotations }),
  );
  await waitFor(`the default service account of ${name}`, () =>
    readFromCluster(`/api/v1/namespaces/${name}/serviceaccounts/default`).then(
      () => true,
      () => false,
    ),
  );
  const inCore = `/api/v1/namespaces/${name}`;
  await callCluster('POST', `${inCore}/configmaps`, config);
  await callCluster('POST', `${inCore}/secrets`, secret);
  await callCluster('POST', `${inCore}/services`, service);
  if (objects.length > 0) await apply(objects, { namespace: name });
  if (bare) await callCluster('POST', `${inCore}/pods`, pod);
  else if (job)
    await callCluster('POST', `/apis/batch/v1/namespaces/${name}/jobs`, {
      metadata: deployment.metadata,
      spec: { backoffLimit: 0, template: deployment.spec?.template },
    });
  else
    await callCluster(
      'POST',
      `/apis/apps/v1/namespaces/${name}/deployments`,
      deployment,
    );

  let pods: V1Pod[] = [];
  await waitFor(
    `the pods of ${name} to be ${until}`,
    async () => {
      pods = await listPods(name, 'app=web');
      return (
        pods.length === (bare ? 1 : replicas) &&
        (until === 'created' || pods.every(isReady))
      );
    },
    { seconds: 120, intervalMs: 500 },
  );
  return {
    name,
    environment,
    pods: pods.flatMap(({ metadata }) => metadata?.name ?? []),
  };
}

/** What would go on running, or be found by another test. */
const TO_CLEAR = [
  ['apis/apps/v1', 'deployments'],
  ['api/v1', 'pods'],
  ['api/v1', 'persistentvolumeclaims'],
  ['apis/rbac.authorization.k8s.io/v1', 'rolebindings'],
  ['apis/rbac.authorization.k8s.io/v1', 'roles'],
];

/** To delete a namespace, Kubernetes asks after every kind of object, which costs as much as making the app. */
export async function emptyNamespacesOf(app: string): Promise<void> {
  const { items } = await readFromCluster<V1NamespaceList>(
    `/api/v1/namespaces?labelSelector=hangar.io/app=${app}`,
  );
  for (const { name } of items.map(({ metadata }) => metadata!)) {
    for (const [api, resource] of TO_CLEAR)
      await callCluster('DELETE', `/${api}/namespaces/${name}/${resource}`);
  }
}
