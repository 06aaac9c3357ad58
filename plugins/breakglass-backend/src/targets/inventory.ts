import {
  messageOf,
  type EgressProfile,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import {
  egressProfilesOf,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import type { ListedPod } from '../cluster/listedPod';
import type { Place } from './catalogSelector';
import type { App } from './Directory';
import { membershipOf, type Membership } from './membership';
import { queryClusters } from './queryClusters';
import { whyNoneOfTheShown } from './sharedPods';

/** What one namespace holds of an app, whoever asks. */
export interface Holding {
  cluster: Cluster;
  namespace: Namespace;
  place: Place;
  membership: Membership;
  pods: ListedPod[];
  /** In a shared namespace: why pods that the catalog shows here are not the app's. */
  whyNone?: string;
  egressProfiles: EgressProfile[];
}

export interface Inventory {
  holdings: Holding[];
  unreachable: Targets['unreachable'];
}

/** Reads what every cluster holds of an app. */
export async function takeInventory(
  { all }: Clusters,
  app: App,
  keys: LabelKeys,
): Promise<Inventory> {
  const answers = await Promise.allSettled(
    queryClusters(all, cluster => holdingsIn(cluster, app, keys)),
  );
  return {
    holdings: answers.flatMap(answer =>
      answer.status === 'fulfilled' ? answer.value : [],
    ),
    unreachable: answers.flatMap((answer, index) =>
      answer.status === 'rejected'
        ? { cluster: all[index].name, message: messageOf(answer.reason) }
        : [],
    ),
  };
}

async function holdingsIn(
  cluster: Cluster,
  app: App,
  keys: LabelKeys,
): Promise<Holding[]> {
  const labelled = await cluster.bulk.namespaces(`${keys.app},${keys.env}`);
  const members = labelled.flatMap(namespace => {
    const membership = membershipOf(namespace, app.ref, keys);
    const { name = '' } = namespace.metadata ?? {};
    const place = { cluster: cluster.name, namespace: name };
    return membership ? { cluster, namespace, place, membership } : [];
  });

  const podsIn = await cluster.bulk.pods(namesOf(members));
  const held = members.flatMap(member => {
    const { place, membership } = member;
    const all = podsIn.get(place.namespace) ?? [];
    const pods = all.filter(membership.includes);
    if (pods.length > 0 || !membership.shared) return { ...member, pods };
    const whyNone = whyNoneOfTheShown(all, app, place, keys);
    return whyNone ? { ...member, pods, whyNone } : [];
  });

  const policiesIn = await cluster.bulk.networkPolicies(namesOf(held));
  return held.map(each => ({
    ...each,
    egressProfiles: egressProfilesOf(policiesIn.get(each.place.namespace) ?? [])
      .profiles,
  }));
}

function namesOf(members: { place: Place }[]): string[] {
  return members.map(({ place }) => place.namespace);
}
