import type {
  KubernetesObject,
  V1Namespace,
  V1NetworkPolicy,
  V1Pod,
} from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Calls } from './Calls';
import { isForbidden } from './ClusterError';
import type { Connection } from './credentials';
import { listedPod, type ListedPod } from './listedPod';
import { readPlainList } from './plainList';
import { ReadBatches } from './ReadBatches';

/** Up to so many namespaces are listed one by one, without asking how large the cluster is. */
const fewNamespaces = 10;
/** A call costs about as much as this many objects in an answer. */
const objectsPerCall = 20;
const callsAtOnce = 16;

interface Resource<Item, Kept> {
  /** For a message. */
  noun: string;
  api: string;
  plural: string;
  keep(item: Item): Kept;
  batches: ReadBatches<Kept[]>;
}

/** Lists what pages show of many namespaces, in few calls. It keeps nothing, and the objects have only some of their fields. */
export class BulkLists {
  private readonly namespaceBatches = new ReadBatches<V1Namespace[]>();
  private readonly podResource: Resource<V1Pod, ListedPod> = {
    noun: 'pods',
    api: '/api/v1',
    plural: 'pods',
    keep: listedPod,
    batches: new ReadBatches(),
  };
  private readonly policyResource: Resource<V1NetworkPolicy, V1NetworkPolicy> =
    {
      noun: 'network policies',
      api: '/apis/networking.k8s.io/v1',
      plural: 'networkpolicies',
      keep: ({ spec, ...policy }) => ({ ...marksOf(policy), spec }),
      batches: new ReadBatches(),
    };

  constructor(
    private readonly calls: Calls,
    private readonly connection: Connection,
  ) {}

  namespaces(labelSelector: string): Promise<V1Namespace[]> {
    return this.namespaceBatches.join(labelSelector, () =>
      this.list(
        'list namespaces',
        '/api/v1/namespaces',
        (items: V1Namespace[]) => items.map(marksOf),
        labelSelector,
      ),
    );
  }

  /** By namespace. */
  pods(namespaces: string[]): Promise<Map<string, ListedPod[]>> {
    return this.across(this.podResource, namespaces);
  }

  networkPolicies(
    namespaces: string[],
  ): Promise<Map<string, V1NetworkPolicy[]>> {
    return this.across(this.policyResource, namespaces);
  }

  private async across<Item extends KubernetesObject, Kept>(
    resource: Resource<Item, Kept>,
    namespaces: string[],
  ): Promise<Map<string, Kept[]>> {
    const isWorthListingAll =
      namespaces.length > fewNamespaces &&
      (await this.countAll(resource)) <= namespaces.length * objectsPerCall;
    return isWorthListingAll
      ? this.listAll(resource, new Set(namespaces))
      : this.listEach(resource, namespaces);
  }

  /** Infinity if the cluster does not say, or lets only single namespaces be listed. */
  private async countAll<Item, Kept>({
    noun,
    api,
    plural,
  }: Resource<Item, Kept>): Promise<number> {
    try {
      const { items, metadata } = await this.calls.ask(`list ${noun}`, () =>
        readPlainList(this.connection, `${api}/${plural}`, { limit: 1 }),
      );
      if (!metadata?.continue) return items.length;
      return items.length + (metadata.remainingItemCount ?? Infinity);
    } catch (error) {
      if (isForbidden(error)) return Infinity;
      throw error;
    }
  }

  private async listAll<Item extends KubernetesObject, Kept>(
    { noun, api, plural, keep }: Resource<Item, Kept>,
    namespaces: Set<string>,
  ): Promise<Map<string, Kept[]>> {
    const found = await this.list(
      `list ${noun}`,
      `${api}/${plural}`,
      (items: Item[]) =>
        items.flatMap(item => {
          const namespace = item.metadata?.namespace ?? '';
          return namespaces.has(namespace)
            ? { namespace, kept: keep(item) }
            : [];
        }),
    );
    const lists = new Map([...namespaces].map(name => [name, [] as Kept[]]));
    for (const { namespace, kept } of found) lists.get(namespace)?.push(kept);
    return lists;
  }

  private async listEach<Item, Kept>(
    { noun, api, plural, keep, batches }: Resource<Item, Kept>,
    namespaces: string[],
  ): Promise<Map<string, Kept[]>> {
    // The apps of a shared namespace all ask for the same list.
    const listIn = (namespace: string) =>
      batches.join(namespace, () =>
        this.list(
          `list ${noun} in ${namespace}`,
          `${api}/namespaces/${namespace}/${plural}`,
          (items: Item[]) => items.map(keep),
        ),
      );
    const limit = pLimit(callsAtOnce);
    const lists = await Promise.all(
      namespaces.map(namespace => limit(listIn, namespace)),
    ).finally(() => limit.clearQueue());
    return new Map(namespaces.map((namespace, at) => [namespace, lists[at]]));
  }

  /** Each page is reduced before the next is read, so a long list is never in memory whole. */
  private list<Item, Kept>(
    action: string,
    path: string,
    reduce: (items: Item[]) => Kept[],
    labelSelector?: string,
  ): Promise<Kept[]> {
    return this.calls.list(action, async ({ limit, _continue }) => {
      const { items, metadata } = await readPlainList<Item>(
        this.connection,
        path,
        { labelSelector, limit, continue: _continue },
      );
      return {
        items: reduce(items),
        metadata: { _continue: metadata?.continue },
      };
    });
  }
}

function marksOf({ metadata = {} }: KubernetesObject): KubernetesObject {
  const { name, labels, annotations } = metadata;
  return { metadata: { name, labels, annotations } };
}
