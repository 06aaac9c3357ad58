import {
  BreakglassError,
  defaultContainer,
  displayName,
  termsOf,
  type ApprovalLevel,
  type PreviewRequest,
  type Terms,
  type TierDecision,
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import {
  planSession,
  type LabelKeys,
  type ShellLimits,
} from '@tower/plugin-breakglass-node/internal';
import type { Pod } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import { summarize } from '../cluster/podStatus';
import { surroundingsOf } from '../cluster/surroundings';
import type { AllowedTerms } from '../settings';
import type { CicdCache } from './CicdCache';
import type { App, Directory, Person } from './Directory';
import { checkEgress } from './egress';
import type { Environments } from './Environments';
import { whyForbidden } from './forbiddenTerms';
import { membershipOf } from './membership';
import { assertRequester, owns } from './ownership';
import type { Age } from './ReadCache';
import { bars, componentsDeclaring, doubtAbout } from './sharedPods';
import { tierIn } from './tier';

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
  cicd: CicdCache;
  environments: Environments;
  keys: LabelKeys;
  limits: ShellLimits;
  allowedTerms: AllowedTerms;
  copyLabels: string[];
}

/** From a request to its container, its tier and its terms. */
export class Targets {
  constructor(private readonly deps: TargetsDeps) {}

  /** For whatever decides, so it reads everything afresh. The pages then show what it found. */
  async resolve(
    person: Person,
    app: App,
    request: PreviewRequest,
  ): Promise<Target> {
    assertRequester(person, app);
    this.deps.environments.forget(app);
    return this.find(person, app, request, 'fresh');
  }

  /** The same for a form, with the cicd.yaml that the pages share. */
  async preview(
    person: Person,
    app: App,
    request: PreviewRequest,
  ): Promise<Target> {
    assertRequester(person, app);
    return this.find(person, app, request, 'recent');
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

  private async find(
    person: Person,
    app: App,
    request: PreviewRequest,
    cicdAge: Age,
  ): Promise<Target> {
    const { directory, keys } = this.deps;
    const cluster = this.deps.clusters.named(request.cluster);
    const [namespace, pod, cicd] = await Promise.all([
      cluster.namespace(request.namespace),
      cluster.pod({ namespace: request.namespace, name: request.pod }),
      this.deps.cicd[cicdAge](app.entity),
    ]);

    const membership = namespace && membershipOf(namespace, app.ref, keys);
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

    const declaring = membership.shared
      ? await componentsDeclaring(app, directory, keys)
      : [];
    const doubt = doubtAbout(pod, app, declaring, request, keys);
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

    const tier = tierIn(cluster, namespace, cicd, keys);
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
}
