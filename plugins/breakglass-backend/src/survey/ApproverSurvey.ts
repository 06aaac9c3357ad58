import {
  messageOf,
  type Attention,
  type AppApprovers,
} from '@tower/plugin-breakglass-common/internal';
import {
  namespaceTier,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import { minutes, type Clock } from '../clock';
import type { Cluster } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import type { LockStore } from '../sessions/LockStore';
import type { Directory, Person } from '../targets/Directory';
import { appsIn, membershipOf } from '../targets/membership';
import { secondPeople } from '../targets/ownership';
import { queryClusters } from '../targets/queryClusters';

interface ApproverSurveyDeps {
  clusters: Clusters;
  directory: Directory;
  lockStore: LockStore;
  keys: LabelKeys;
  clock: Clock;
}

type Findings = Pick<Attention, 'fewApprovers' | 'notSurveyed'>;
type Place = Omit<AppApprovers, 'owners' | 'admins'> & { pinnedOwner?: string };

/** Finds the apps on which an owner who asks would have no other owner to answer. */
export class ApproverSurvey {
  private latest: { until: number; survey: Promise<Findings> } | undefined;

  constructor(private readonly deps: ApproverSurveyDeps) {}

  /** Every open page shares one, for a minute. */
  recent(): Promise<Findings> {
    const now = this.deps.clock();
    if (!this.latest || this.latest.until <= now)
      this.latest = { until: now + 1 * minutes, survey: this.take() };
    return this.latest.survey;
  }

  private async take(): Promise<Findings> {
    const notSurveyed: Findings['notSurveyed'] = [];
    const orNone = (error: unknown) => {
      notSurveyed.push({ why: messageOf(error) });
      return [];
    };
    const places = await Promise.all(
      queryClusters(this.deps.clusters.all, cluster =>
        this.flightPlaces(cluster),
      ).map(answer => answer.catch(orNone)),
    );
    const counted = await this.count(places.flat()).catch(orNone);
    const fewApprovers = counted
      .filter(({ owners }) => owners < 2)
      .sort(
        (a, b) => a.owners - b.owners || a.entityRef.localeCompare(b.entityRef),
      );
    return { fewApprovers, notSurveyed };
  }

  private async flightPlaces(cluster: Cluster): Promise<Place[]> {
    const { keys } = this.deps;
    const groundCluster = cluster.isGround;
    const places: Place[] = [];
    for (const each of await cluster.namespaces(`${keys.app},${keys.env}`)) {
      const { name: namespace = '', labels = {} } = each.metadata ?? {};
      if (namespaceTier(labels, { groundCluster, keys }).tier === 'ground')
        continue;
      const apps = await appsIn(each, keys, () => cluster.pods(namespace));
      for (const entityRef of apps) {
        const { pinnedOwner } = membershipOf(each, entityRef, keys) ?? {};
        places.push({
          entityRef,
          cluster: cluster.name,
          namespace,
          pinnedOwner,
        });
      }
    }
    return places;
  }

  /** How many people could approve in each place. */
  async count<P extends Pick<Place, 'entityRef' | 'pinnedOwner'>>(places: P[]) {
    const { directory, lockStore } = this.deps;
    const ownersOf = await directory.owners(places.map(each => each.entityRef));
    const locked = (await lockStore.list()).map(({ target }) => target);
    const people = (
      await directory.ownersAndAdmins([...ownersOf.values()].flat())
    ).filter(({ ref }) => !locked.includes(ref));
    const admins = people.filter(({ isAdmin }) => isAdmin);
    const members = new Map<string, Person[]>();
    for (const person of people)
      for (const ref of person.refs) {
        if (!members.has(ref)) members.set(ref, []);
        members.get(ref)!.push(person);
      }

    // An app that the catalog lacks has no page on which to ask.
    return places.flatMap(({ pinnedOwner, ...place }) => {
      const owners = ownersOf.get(place.entityRef);
      if (!owners) return [];
      const app = { ref: place.entityRef, owners, pinnedOwner };
      const named = new Set(owners.flatMap(owner => members.get(owner) ?? []));
      const could = secondPeople([...named], app, '').owners;
      return {
        ...place,
        owners: could.length,
        admins: admins.filter(({ ref }) => !could.includes(ref)).length,
      };
    });
  }
}
