import {
  displayName,
  messageOf,
  type Survey,
  type SurveyedNamespace,
} from '@tower/plugin-breakglass-common/internal';
import {
  installedName,
  isCopy,
  isPlatformNamespace,
  namespaceTier,
  workloadOf,
  writeWorkload,
} from '@tower/plugin-breakglass-node/internal';
import pLimit from 'p-limit';
import type { Cluster, Namespace, Pod } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import { surroundingsOf } from '../cluster/surroundings';
import type { Settings } from '../settings';
import type { Place } from '../targets/catalogSelector';
import type { App, Directory } from '../targets/Directory';
import { appsIn, membershipOf } from '../targets/membership';
import { whyNoneOfTheShown } from '../targets/sharedPods';
import type { ApproverSurvey } from './ApproverSurvey';
import { ComponentIndex } from './ComponentIndex';
import { markProblems, ownerProblems, podProblems } from './problems';
import { suggestPatch } from './suggestPatch';

interface NamespaceSurveyDeps {
  clusters: Clusters;
  directory: Directory;
  approvers: ApproverSurvey;
  settings: Settings;
}

type Row = SurveyedNamespace & { pinnedOwner?: string };

const namespacesAtOnce = 16;
/** With doctor's scratch namespaces. */
const isLeftOut = (name: string) =>
  isPlatformNamespace(name) || name.startsWith(installedName(''));

const nameOf = ({ metadata }: Namespace | Pod) => metadata?.name ?? '';

/** What each namespace is to break-glass, or could be. It changes nothing. */
export class NamespaceSurvey {
  constructor(private readonly deps: NamespaceSurveyDeps) {}

  async take(only?: string): Promise<Survey> {
    const { clusters, directory } = this.deps;
    const chosen = only === undefined ? clusters.all : [clusters.named(only)];
    const index = new ComponentIndex(await directory.components());
    const unreachable: Survey['unreachable'] = [];
    const rows = await Promise.all(
      chosen.map(cluster =>
        this.ofCluster(cluster, index).catch(error => {
          unreachable.push({
            cluster: cluster.name,
            message: messageOf(error),
          });
          return [];
        }),
      ),
    );
    return { namespaces: await this.withApprovers(rows.flat()), unreachable };
  }

  private async ofCluster(cluster: Cluster, index: ComponentIndex) {
    const { app } = this.deps.settings.labels;
    const namespaces = (await cluster.namespaces()).filter(
      each =>
        !each.metadata?.deletionTimestamp &&
        (each.metadata?.labels?.[app] || !isLeftOut(nameOf(each))),
    );
    const limit = pLimit(namespacesAtOnce);
    return Promise.all(
      namespaces.map(each =>
        limit(() => this.ofNamespace(cluster, each, index)),
      ),
    ).finally(() => limit.clearQueue());
  }

  private async ofNamespace(
    cluster: Cluster,
    namespace: Namespace,
    index: ComponentIndex,
  ): Promise<Row> {
    const { labels: keys } = this.deps.settings;
    const place = { cluster: cluster.name, namespace: nameOf(namespace) };
    const pods = onePerWorkload(await cluster.pods(place.namespace));
    const showing = pods.map(pod => index.showing(pod, place));
    const unclaimed = pods.filter((_, at) => showing[at].length === 0);
    const suggested = [
      ...new Set(
        showing.some(apps => apps.length)
          ? showing.flat()
          : index.naming(place),
      ),
    ].sort((a, b) => a.ref.localeCompare(b.ref));
    const patch = suggestPatch(namespace, {
      suggested,
      unclaimed,
      cluster,
      keys,
    });

    // The rest is asked of the code that serves sessions, so that it is true of them.
    const { uid = '', labels, annotations } = namespace.metadata ?? {};
    const metadata = {
      name: place.namespace,
      labels: { ...labels, ...patch?.labels },
      annotations: { ...annotations, ...patch?.annotations },
    };
    const isTarget = Boolean(labels?.[keys.app] && labels[keys.env]);
    const components = await appsIn({ metadata }, keys, async () => pods);
    const problems = markProblems(namespace, keys);
    const row = { ...place, uid, isTarget, patch, components, problems };
    if (!isTarget && !patch) return row;

    const memberships = components.map(ref =>
      membershipOf({ metadata }, ref, keys)!,
    );
    const { pinnedOwner, shared } = memberships[0] ?? { shared: true };
    const reached = pods.filter(pod =>
      memberships.some(each => each.includes(pod)),
    );
    const strangers = patch && !shared && !labels?.[keys.app] ? unclaimed : [];
    problems.push(
      ...components.flatMap(ref =>
        ownerProblems(ref, index.get(ref), pinnedOwner),
      ),
      ...this.whyNoPods(
        suggested.filter(({ ref }) => !components.includes(ref)),
        shared,
        pods,
        place,
      ),
      ...(strangers.length > 0
        ? [
            `The catalog's annotations do not select ${strangers.map(nameOf).join(', ')}, which the component's owners could debug too.`,
          ]
        : []),
      ...(await this.ofPods(cluster, namespace, reached)),
    );
    const rules = { groundCluster: cluster.isGround, keys };
    return {
      ...row,
      environment: metadata.labels[keys.env],
      tier: namespaceTier(metadata.labels, rules).tier,
      pinnedOwner,
    };
  }

  /** Components that the catalog points here, and that would get no pod. */
  private whyNoPods(apps: App[], shared: boolean, pods: Pod[], place: Place) {
    const { labels: keys } = this.deps.settings;
    return apps.flatMap(app =>
      shared
        ? (whyNoneOfTheShown(pods, app, place, keys) ?? [])
        : `The catalog's annotations point ${displayName(app.ref)} here, but the namespace is labelled as another component's. If they share it, annotate it ${keys.shared}=true.`,
    );
  }

  private async ofPods(cluster: Cluster, namespace: Namespace, pods: Pod[]) {
    if (pods.length === 0) return [];
    const { limits, copyLabels } = this.deps.settings;
    const surroundings = await surroundingsOf(
      cluster,
      namespace,
      'copy',
      copyLabels,
    );
    return new Set(
      pods.flatMap(pod => podProblems(pod, { ...surroundings, limits })),
    );
  }

  private async withApprovers(rows: Row[]): Promise<SurveyedNamespace[]> {
    const counts = await this.deps.approvers.count(
      rows.flatMap(row =>
        row.components.map(entityRef => ({
          entityRef,
          pinnedOwner: row.pinnedOwner,
          row,
        })),
      ),
    );
    for (const { row, owners, admins } of counts)
      if (owners < (row.approvers?.owners ?? Infinity))
        row.approvers = { owners, admins };
    return rows.map(({ pinnedOwner: _, ...row }) => row);
  }
}

/** Replicas would all say the same. A running one is preferred, and a finished one is left out. */
function onePerWorkload(pods: Pod[]): Pod[] {
  const chosen = new Map<string, Pod>();
  for (const pod of pods) {
    if (isCopy(pod) || pod.status?.phase === 'Succeeded') continue;
    const key = writeWorkload(workloadOf(pod)) || nameOf(pod);
    if (chosen.get(key)?.status?.phase !== 'Running') chosen.set(key, pod);
  }
  return [...chosen.values()];
}
