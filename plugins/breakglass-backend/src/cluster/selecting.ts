import {
  AppsV1Api,
  BatchV1Api,
  CoreV1Api,
  NetworkingV1Api,
  PolicyV1Api,
  type KubernetesListObject,
  type KubernetesObject,
  type V1LabelSelector,
  type V1NetworkPolicySpec,
} from '@kubernetes/client-node';
import type { Selecting } from '@tower/plugin-breakglass-node/internal';
import type { Calls } from './Calls';
import type { Connection } from './credentials';

/** Everything of Kubernetes' own that selects pods in this namespace by their labels. */
export async function listSelecting(
  calls: Calls,
  connection: Connection,
  namespace: string,
): Promise<Selecting[]> {
  async function list<Spec>(
    kind: string,
    read: (request: {
      namespace: string;
    }) => Promise<KubernetesListObject<KubernetesObject & { spec?: Spec }>>,
    selectorOf: (spec: Spec) => V1LabelSelector | undefined,
  ): Promise<Selecting[]> {
    const objects = await calls.list(`list each ${kind}`, page =>
      read({ namespace, ...page }),
    );
    return objects.flatMap(object => {
      const selector = object.spec && selectorOf(object.spec);
      return selector
        ? { kind, name: object.metadata?.name ?? '', selector }
        : [];
    });
  }
  const usual = ({ selector }: { selector?: V1LabelSelector }) => selector;
  const plain = ({ selector }: { selector?: Record<string, string> }) =>
    selector && { matchLabels: selector };

  const core = connection.makeApiClient(CoreV1Api);
  const apps = connection.makeApiClient(AppsV1Api);
  const batch = connection.makeApiClient(BatchV1Api);
  const policy = connection.makeApiClient(PolicyV1Api);
  const network = connection.makeApiClient(NetworkingV1Api);
  const lists = await Promise.all([
    list('Service', to => core.listNamespacedService(to), plain),
    list(
      'ReplicationController',
      to => core.listNamespacedReplicationController(to),
      plain,
    ),
    list('Deployment', to => apps.listNamespacedDeployment(to), usual),
    list('ReplicaSet', to => apps.listNamespacedReplicaSet(to), usual),
    list('StatefulSet', to => apps.listNamespacedStatefulSet(to), usual),
    list('DaemonSet', to => apps.listNamespacedDaemonSet(to), usual),
    list('Job', to => batch.listNamespacedJob(to), usual),
    list(
      'PodDisruptionBudget',
      to => policy.listNamespacedPodDisruptionBudget(to),
      usual,
    ),
    list(
      'NetworkPolicy',
      to => network.listNamespacedNetworkPolicy(to),
      ({ podSelector }: V1NetworkPolicySpec) => podSelector,
    ),
  ]);
  return lists.flat();
}
