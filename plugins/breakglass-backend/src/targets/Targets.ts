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
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import {
  egressProfilesOf,
  planSession,
  type LabelKeys,
  type ShellLimits,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace, Pod } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import { summarize } from '../cluster/podStatus';
import type { AllowedTerms } from '../settings';
import type { Cicd } from './cicd';
import type { CicdReader } from './CicdReader';
import type { App, Directory, Person } from './Directory';
import { forbiddenTermsIn, whyForbidden } from './forbiddenTerms';
import { membershipOf, labelCommand } from './membership';
import {
  assertRequester,
  owns,
  secondPeople,
  whyNotRequester,
} from './ownership';
import { queryClusters } from './queryClusters';
import { decideTier, levelOf } from './tier';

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
  whyHeldCopy?: string;
  /** Why these terms cannot work on this pod. */
  refusal?: BreakglassError;
  /** Of the request hooks, once they have seen a whole request. */
  verdicts?: Verdict[];
}

interface TargetsDeps {
  clusters: Clusters;
  directory: Directory;
  cicd: CicdReader;
  keys: LabelKeys;
  limits: ShellLimits;
  allowedTerms: AllowedTerms;
}

/** From a component to its environments, their tiers and their pods. */
export class Targets {
  constructor(private readonly deps: TargetsDeps) {}

  async list(
    person: Person,
    app: App,
  ): Promise<Omit<TargetList, 'sessionsPerPerson'>> {
    assertRequester(person, app);
    const [cicd, people] = await Promise.all([
      this.deps.cicd.read(app.entity),
      this.deps.directory.ownersAndAdmins(app.owners),
    ]);
    const { all } = this.deps.clusters;
    const answers = await Promise.allSettled(
      queryClusters(all, async cluster => {
        const namespaces = await cluster.namespaces(
          `${this.deps.keys.app},${this.deps.keys.env}`,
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
      labelCommand: labelCommand(app.ref, this.deps.keys),
    };
  }

  async resolve(
    person: Person,
    app: App,
    request: PreviewRequest,
  ): Promise<Target> {
    assertRequester(person, app);
    const cluster = this.deps.clusters.named(request.cluster);
    const [namespace, pod, cicd] = await Promise.all([
      cluster.namespace(request.namespace),
      cluster.pod({ namespace: request.namespace, name: request.pod }),
      this.deps.cicd.read(app.entity),
    ]);

    const membership =
      namespace && membershipOf(namespace, app.ref, this.deps.keys);
    if (!membership)
      throw new BreakglassError(
        'not-a-target',
        `Namespace ${request.namespace} does not belong to ${displayName(app.ref)}.`,
      );
    const ownership = { ...app, pinnedOwner: membership.pinnedOwner };
    assertRequester(person, ownership);
    if (!pod)
      throw new BreakglassError(
        'not-found',
        `Namespace ${request.namespace} has no pod ${request.pod}.`,
      );
    if (!membership.includes(pod))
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
    const [limitRanges, egress] = await Promise.all([
      terms.mode === 'copy' ? cluster.limitRanges(request.namespace) : [],
      checkEgress(cluster, request.namespace, terms),
    ]);
    const { limits } = this.deps;
    const plan = planSession(pod, container.name, terms, {
      limits,
      limitRanges,
    });
    const place = { ...request, tier: tier.tier };
    const unusable = plan.refusal ?? egress.refusal;
    return {
      ...tier,
      cluster: cluster.name,
      environment: membership.environment,
      pinnedOwner: membership.pinnedOwner,
      needsApproval: tier.tier === 'flight' || !owns(person, ownership),
      pod,
      container: container.name,
      image: container.image,
      terms: plan.terms,
      notices: [...plan.notices, ...(egress.notices ?? [])],
      whyHeldCopy: plan.whyHeldCopy,
      refusal:
        whyForbidden(plan.terms, place, this.deps.allowedTerms) ??
        (unusable
          ? new BreakglassError('target-unusable', unusable)
          : undefined),
    };
  }

  async pinnedOwnerOf(
    app: App,
    request: Pick<PreviewRequest, 'cluster' | 'namespace'>,
  ): Promise<string | undefined> {
    const { clusters, keys } = this.deps;
    const namespace = await clusters
      .named(request.cluster)
      .namespace(request.namespace);
    return namespace && membershipOf(namespace, app.ref, keys)?.pinnedOwner;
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
    const membership = membershipOf(namespace, app.ref, this.deps.keys);
    if (!membership) return [];
    const name = namespace.metadata?.name ?? '';
    const pods = (await cluster.pods(name)).filter(membership.includes);
    if (membership.shared && pods.length === 0) return [];

    const ownership = { ...app, pinnedOwner: membership.pinnedOwner };
    const refusal = whyNotRequester(person, ownership);
    const tier = this.tier(cluster, namespace, cicd);
    const needsApproval = tier.tier === 'flight' || !owns(person, ownership);
    const { owners, admins } = secondPeople(people, ownership, person.ref);
    const needsLabel = person.isAdmin && tier.tierEnforcedBy === 'portal';
    return [
      {
        cluster: cluster.name,
        namespace: name,
        environment: membership.environment,
        ...tier,
        tierFix: needsLabel
          ? `kubectl label --overwrite namespace ${name} ${this.deps.keys.tier}=flight`
          : undefined,
        needsApproval,
        approvers: needsApproval
          ? { owners: owners.length, admins: admins.length }
          : undefined,
        refusal: refusal && failureOf(refusal),
        forbiddenTerms: forbiddenTermsIn(
          { cluster: cluster.name, namespace: name, tier: tier.tier },
          this.deps.allowedTerms,
        ),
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
    const decision = decideTier({
      labels,
      cluster,
      cicd,
      keys: this.deps.keys,
    });
    return {
      ...decision,
      approval: levelOf(
        decision,
        labels[this.deps.keys.approval],
        cluster.approval,
      ),
    };
  }
}

async function checkEgress(
  cluster: Cluster,
  namespace: string,
  { mode, network, destinations }: Terms,
): Promise<{ refusal?: string; notices?: string[] }> {
  if (mode === 'live' || (network === 'none' && destinations.length === 0))
    return {};
  const { profiles, defaultDeny } = egressProfilesOf(
    await cluster.networkPolicies(namespace),
  );
  const names = ['none', ...profiles.map(({ name }) => name)];
  if (!names.includes(network))
    return {
      refusal: `Namespace ${namespace} has no egress profile named ${network}. The network can be: ${names.join(', ')}.`,
    };
  if (network !== 'none' || !defaultDeny) return {};
  return {
    notices: [
      `A network policy in ${namespace} closes a copy that has no egress profile. If the cluster enforces it, the destinations need a profile that covers them, or a live session.`,
    ],
  };
}
