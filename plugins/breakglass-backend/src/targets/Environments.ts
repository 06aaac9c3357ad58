import {
  BreakglassError,
  failureOf,
  type TargetEnvironment,
  type Targets,
} from '@tower/plugin-breakglass-common/internal';
import type { LabelKeys } from '@tower/plugin-breakglass-node/internal';
import { seconds, type Clock } from '../clock';
import type { Clusters } from '../cluster/Clusters';
import type { AllowedTerms } from '../settings';
import type { Cicd } from './cicd';
import type { CicdCache } from './CicdCache';
import type { App, Directory, Person } from './Directory';
import { forbiddenTermsIn } from './forbiddenTerms';
import { takeInventory, type Holding, type Inventory } from './inventory';
import { labelCommand } from './membership';
import {
  assertRequester,
  owns,
  secondPeople,
  whyNotRequester,
} from './ownership';
import { ReadCache, type Age } from './ReadCache';
import { bars, componentsDeclaring, doubtAbout } from './sharedPods';
import { tierIn } from './tier';

/** Short, because pods come and go during an incident. The pages poll in step, so that they all fall within it. */
const keepMs = 5 * seconds;

interface EnvironmentsDeps {
  clusters: Clusters;
  directory: Directory;
  cicd: CicdCache;
  keys: LabelKeys;
  allowedTerms: AllowedTerms;
  clock: Clock;
}

/** What a person may do in the namespaces that pin one owner, or in those that pin none. */
interface Rights {
  isOwner: boolean;
  refusal?: BreakglassError;
  approvers: TargetEnvironment['approvers'];
}

/** Lists an app's environments for display. What is the same for everyone is shared, and nothing is decided by it. */
export class Environments {
  private readonly inventories: ReadCache<Inventory>;
  private readonly approvers: ReadCache<Person[]>;

  constructor(private readonly deps: EnvironmentsDeps) {
    const { clock, clusters } = deps;
    this.inventories = new ReadCache({
      clock,
      // One cluster can be down for hours, which must not multiply the calls to the others.
      keepMs: ({ unreachable }) =>
        unreachable.length < clusters.all.length ? keepMs : 0,
      maxSize: 100_000,
      sizeOf: ({ holdings }) =>
        holdings.reduce((sum, { pods }) => sum + 1 + pods.length, 0),
    });
    this.approvers = new ReadCache({
      clock,
      keepMs: () => keepMs,
      maxSize: 100_000,
      sizeOf: people => people.length,
    });
  }

  async list(
    person: Person,
    app: App,
    age: Age,
  ): Promise<Omit<Targets, 'sessionsPerPerson'>> {
    assertRequester(person, app);
    const { clusters, directory, keys } = this.deps;
    const [{ holdings, unreachable }, cicd, people] = await Promise.all([
      this.inventories[age](app.ref, () => takeInventory(clusters, app, keys)),
      this.deps.cicd[age](app.entity),
      this.approvers[age](app.owners.join(), () =>
        directory.ownersAndAdmins(app.owners),
      ),
    ]);
    // Never shared, because they decide whose pods a person sees.
    const declaring = holdings.some(mayBeDoubted)
      ? await componentsDeclaring(app, directory, keys)
      : [];

    const byPin = new Map<string | undefined, Rights>();
    const environments = holdings.map(holding => {
      const { pinnedOwner } = holding.membership;
      const rights =
        byPin.get(pinnedOwner) ?? rightsOf(person, app, pinnedOwner, people);
      byPin.set(pinnedOwner, rights);
      const seen = this.withoutBarred(holding, person, app, declaring);
      return this.environment(seen, person, rights, cicd);
    });
    return {
      environments,
      unreachable,
      labelCommand: labelCommand(app.ref, keys),
    };
  }

  /** For when the clusters have just been read afresh, and may have said something else. */
  forget(app: App): void {
    this.inventories.forget(app.ref);
  }

  private withoutBarred(
    holding: Holding,
    person: Person,
    app: App,
    declaring: App[],
  ): Holding {
    if (!mayBeDoubted(holding)) return holding;
    const doubts = holding.pods.map(pod =>
      doubtAbout(pod, app, declaring, holding.place, this.deps.keys),
    );
    const pods = holding.pods.filter((_, at) => !bars(doubts[at], person));
    const whyNone = pods.length === 0 ? doubts[0]?.message : undefined;
    return { ...holding, pods, whyNone };
  }

  private environment(
    holding: Holding,
    person: Person,
    rights: Rights,
    cicd: Cicd,
  ): TargetEnvironment {
    const { cluster, namespace, place, whyNone } = holding;
    const { keys, allowedTerms } = this.deps;
    const refusal =
      rights.refusal ??
      (whyNone ? new BreakglassError('not-a-target', whyNone) : undefined);
    const tier = tierIn(cluster, namespace, cicd, keys);
    const needsApproval = tier.tier === 'flight' || !rights.isOwner;
    const needsLabel = person.isAdmin && tier.tierEnforcedBy === 'portal';
    return {
      ...place,
      environment: holding.membership.environment,
      ...tier,
      tierFix: needsLabel
        ? `kubectl label --overwrite namespace ${place.namespace} ${keys.tier}=flight`
        : undefined,
      needsApproval,
      approvers: needsApproval ? rights.approvers : undefined,
      refusal: refusal && failureOf(refusal),
      forbiddenTerms: forbiddenTermsIn(
        { ...place, tier: tier.tier },
        allowedTerms,
      ),
      egressProfiles: holding.egressProfiles,
      pods: refusal ? [] : holding.pods.map(({ summary }) => summary),
    };
  }
}

function mayBeDoubted({ membership, pods }: Holding): boolean {
  return membership.shared && pods.length > 0;
}

function rightsOf(
  person: Person,
  app: App,
  pinnedOwner: string | undefined,
  people: Person[],
): Rights {
  const ownership = { ...app, pinnedOwner };
  const { owners, admins } = secondPeople(people, ownership, person.ref);
  return {
    isOwner: owns(person, ownership),
    refusal: whyNotRequester(person, ownership),
    approvers: { owners: owners.length, admins: admins.length },
  };
}
