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
import { surroundingsOf } from '../cluster/surroundings';
import type { AllowedTerms } from '../settings';
import { kubernetesId, type Place } from './catalogSelector';
import type { Cicd } from './cicd';
import type { CicdReader } from './CicdReader';
import type { App, Directory, Person } from './Directory';
import { checkEgress } from './egress';
import { forbiddenTermsIn, whyForbidden } from './forbiddenTerms';
import { labelCommand, membershipOf, type Membership } from './membership';
import {
  assertRequester,
  owns,
  secondPeople,
  whyNotRequester,
} from './ownership';
import { queryClusters } from './queryClusters';
import { bars, doubtAbout, whyNoneOfTheShown, type Doubt } from './sharedPods';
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
  copyLabels: string[];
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

    const [doubt] = await this.doubts(app, membership, request, [pod]);
    if (doubt && bars(doubt, person))
      throw new BreakglassError('not-a-target', doubt.message);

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
    const { limits, copyLabels } = this.deps;
    const [surroundings, egress] = await Promise.all([
      surroundingsOf(cluster, namespace, terms.mode, copyLabels),
      checkEgress(cluster, request.namespace, terms),
    ]);
    const plan = planSession(pod, container.name, terms, {
      ...surroundings,
      limits,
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
      notices: [
        ...(doubt ? [doubt.message] : []),
        ...plan.notices,
        ...(egress.notices ?? []),
      ],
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
    const place = { cluster: cluster.name, namespace: name };
    const { pods, whyNone } = await this.podsOf(person, app, membership, place);
    if (membership.shared && pods.length === 0 && !whyNone) return [];

    const ownership = { ...app, pinnedOwner: membership.pinnedOwner };
    const refusal =
      whyNotRequester(person, ownership) ??
      (whyNone ? new BreakglassError('not-a-target', whyNone) : undefined);
    const tier = this.tier(cluster, namespace, cicd);
    const needsApproval = tier.tier === 'flight' || !owns(person, ownership);
    const { owners, admins } = secondPeople(people, ownership, person.ref);
    const needsLabel = person.isAdmin && tier.tierEnforcedBy === 'portal';
    return [
      {
        ...place,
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
          { ...place, tier: tier.tier },
          this.deps.allowedTerms,
        ),
        egressProfiles: egressProfilesOf(await cluster.networkPolicies(name))
          .profiles,
        pods: refusal ? [] : pods.map(summarize),
      },
    ];
  }

  private async podsOf(
    person: Person,
    app: App,
    membership: Membership,
    place: Place,
  ): Promise<{ pods: Pod[]; whyNone?: string }> {
    const { clusters, keys } = this.deps;
    const all = await clusters.named(place.cluster).pods(place.namespace);
    const named = all.filter(membership.includes);
    const doubts = await this.doubts(app, membership, place, named);
    const pods = named.filter((_, at) => !bars(doubts[at], person));
    if (pods.length > 0 || !membership.shared) return { pods };
    return {
      pods,
      whyNone: doubts[0]?.message ?? whyNoneOfTheShown(all, app, place, keys),
    };
  }

  /** One for each pod, where the namespace is shared and its pods are told apart by Backstage's id. */
  private async doubts(
    app: App,
    { shared }: Membership,
    place: Place,
    pods: Pod[],
  ): Promise<(Doubt | undefined)[]> {
    const { directory, keys } = this.deps;
    if (!shared || pods.length === 0 || keys.component !== kubernetesId)
      return [];
    const declaring = await directory.components({
      [kubernetesId]: app.entity.metadata.name,
    });
    return pods.map(pod => doubtAbout(pod, app, declaring, place, keys));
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
