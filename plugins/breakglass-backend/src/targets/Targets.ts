import {
  BreakglassError,
  defaultContainer,
  displayName,
  failureOf,
  messageOf,
  termsOf,
  type ApprovalLevel,
  type PreviewRequest,
  type TargetEnvironment,
  type Targets as TargetList,
  type Terms,
  type TierDecision,
} from '@tower/plugin-breakglass-common/internal';
import {
  egressProfilesOf,
  planSession,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace, Pod } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import { summarize } from '../cluster/podStatus';
import type { Cicd } from './cicd';
import type { CicdReader } from './CicdReader';
import { claimOf, labelCommand } from './claims';
import type { App, Directory, Person } from './Directory';
import {
  assertRequester,
  owns,
  secondPeople,
  whyNotRequester,
} from './standing';
import { decideTier, levelOf } from './tier';
import { unlessSilent } from './unlessSilent';

/** One container that a person may ask for, and what they would get. */
export interface Target extends TierDecision {
  cluster: string;
  /** The proof that a Flight approval needs here. */
  approval?: ApprovalLevel;
  environment: string;
  pinnedOwner?: string;
  needsApproval: boolean;
  pod: Pod;
  container: string;
  image: string;
  terms: Terms;
  notices: string[];
  /** Why these terms cannot work on this pod. */
  refusal?: BreakglassError;
}

/** From a component to its environments, their tiers and their pods. */
export class Targets {
  constructor(
    private readonly clusters: Clusters,
    private readonly directory: Directory,
    private readonly cicd: CicdReader,
    private readonly keys: LabelKeys,
  ) {}

  async list(person: Person, app: App): Promise<TargetList> {
    assertRequester(person, app);
    const [cicd, people] = await Promise.all([
      this.cicd.read(app.entity),
      this.directory.ownersAndAdmins(app.owners),
    ]);
    const { all } = this.clusters;
    const answers = await Promise.allSettled(
      unlessSilent(all, async cluster => {
        const namespaces = await cluster.namespaces(
          `${this.keys.app},${this.keys.env}`,
        );
        return Promise.all(
          namespaces.map(namespace =>
            this.environment(person, app, cluster, namespace, cicd, people),
          ),
        );
      }),
    );
    return {
      environments: answers.flatMap(answer =>
        answer.status === 'fulfilled' ? answer.value.flat() : [],
      ),
      unreachable: answers.flatMap((answer, index) =>
        answer.status === 'rejected'
          ? { cluster: all[index].name, message: messageOf(answer.reason) }
          : [],
      ),
      labelCommand: labelCommand(app.ref, this.keys),
    };
  }

  async resolve(
    person: Person,
    app: App,
    request: PreviewRequest,
  ): Promise<Target> {
    assertRequester(person, app);
    const cluster = this.clusters.named(request.cluster);
    const [namespace, pod, cicd] = await Promise.all([
      cluster.namespace(request.namespace),
      cluster.pod({ namespace: request.namespace, name: request.pod }),
      this.cicd.read(app.entity),
    ]);

    const claim = namespace && claimOf(namespace, app.ref, this.keys);
    if (!claim)
      throw new BreakglassError(
        'not-a-target',
        `Namespace ${request.namespace} does not belong to ${displayName(app.ref)}.`,
      );
    const ownership = { ...app, pinnedOwner: claim.pinnedOwner };
    assertRequester(person, ownership);
    if (!pod)
      throw new BreakglassError(
        'not-found',
        `Namespace ${request.namespace} has no pod ${request.pod}.`,
      );
    if (!claim.includes(pod))
      throw new BreakglassError(
        'not-a-target',
        `Pod ${request.pod} is not one of ${displayName(app.ref)}'s.`,
      );

    const terms = termsOf(request);
    const summary = summarize(pod);
    const { containers } = summary;
    // A held copy with the app's processes is how one finds out why it crashes.
    const container = request.container
      ? containers.find(({ name }) => name === request.container)
      : defaultContainer(summary, {
          forCrash: terms.hold && terms.processAccess,
        });
    if (!container) {
      const names = containers.map(({ name }) => name).join(', ');
      throw new BreakglassError(
        'not-found',
        `Pod ${request.pod} has no container ${request.container}. It has: ${names}.`,
      );
    }

    const tier = this.tier(cluster, namespace, cicd);
    const plan = planSession(pod, container.name, terms);
    const refusal =
      plan.refusal ??
      (await whyNoEgress(cluster, request.namespace, plan.terms));
    return {
      ...tier,
      cluster: cluster.name,
      environment: claim.environment,
      pinnedOwner: claim.pinnedOwner,
      needsApproval: tier.tier === 'flight' || !owns(person, ownership),
      pod,
      container: container.name,
      image: container.image,
      terms: plan.terms,
      notices: plan.notices,
      refusal: refusal
        ? new BreakglassError('target-unusable', refusal)
        : undefined,
    };
  }

  /** One environment, or none if the namespace holds nothing of this app. */
  private async environment(
    person: Person,
    app: App,
    cluster: Cluster,
    namespace: Namespace,
    cicd: Cicd,
    people: Person[],
  ): Promise<TargetEnvironment[]> {
    const claim = claimOf(namespace, app.ref, this.keys);
    if (!claim) return [];
    const name = namespace.metadata?.name ?? '';
    const pods = (await cluster.pods(name)).filter(claim.includes);
    if (claim.shared && pods.length === 0) return [];

    const ownership = { ...app, pinnedOwner: claim.pinnedOwner };
    const refusal = whyNotRequester(person, ownership);
    const tier = this.tier(cluster, namespace, cicd);
    const needsApproval = tier.tier === 'flight' || !owns(person, ownership);
    const { owners, admins } = secondPeople(people, ownership, person.ref);
    const needsLabel = person.isAdmin && tier.tierEnforcedBy === 'portal';
    return [
      {
        cluster: cluster.name,
        namespace: name,
        environment: claim.environment,
        ...tier,
        tierFix: needsLabel
          ? `kubectl label --overwrite namespace ${name} ${this.keys.tier}=flight`
          : undefined,
        needsApproval,
        approvers: needsApproval
          ? { owners: owners.length, admins: admins.length }
          : undefined,
        refusal: refusal && failureOf(refusal),
        egressProfiles: egressProfilesOf(await cluster.networkPolicies(name))
          .profiles,
        pods: refusal ? [] : pods.map(summarize),
      },
    ];
  }

  private tier(
    cluster: Cluster,
    namespace: Namespace,
    cicd: Cicd,
  ): TierDecision & Pick<Target, 'approval'> {
    const { labels = {} } = namespace.metadata ?? {};
    const decision = decideTier({ labels, cluster, cicd, keys: this.keys });
    return {
      ...decision,
      approval: levelOf(decision, labels[this.keys.approval], cluster.approval),
    };
  }
}

async function whyNoEgress(
  cluster: Cluster,
  namespace: string,
  { mode, network }: Terms,
): Promise<string | undefined> {
  if (mode === 'live' || network === 'none') return undefined;
  const names = egressProfilesOf(
    await cluster.networkPolicies(namespace),
  ).profiles.map(({ name }) => name);
  if (names.includes(network)) return undefined;
  return `Namespace ${namespace} has no egress profile named ${network}. The network can be: ${['none', ...names].join(', ')}.`;
}
