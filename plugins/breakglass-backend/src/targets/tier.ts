import type {
  ApprovalLevel,
  TierDecision,
} from '@tower/plugin-breakglass-common/internal';
import {
  approvalLevel,
  namespaceTier,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace } from '../cluster/Cluster';
import type { Cicd } from './cicd';

export interface TierFacts {
  labels: Record<string, string>;
  cluster: { name: string; isGround: boolean };
  cicd: Cicd;
  keys: LabelKeys;
}

/** A namespace's tier, and the proof that a Flight approval needs there. */
export function tierIn(
  cluster: Cluster,
  namespace: Namespace,
  cicd: Cicd,
  keys: LabelKeys,
): TierDecision & { approval?: ApprovalLevel } {
  const { labels = {} } = namespace.metadata ?? {};
  const decision = decideTier({ labels, cluster, cicd, keys });
  const approval = levelOf(decision, labels[keys.approval], cluster.approval);
  return { ...decision, approval };
}

/** The cluster's own rules, and between them cicd.yaml, which can raise a tier and never lower one. */
export function decideTier({
  labels,
  cluster,
  cicd,
  keys,
}: TierFacts): TierDecision {
  const { tier, rule } = namespaceTier(labels, {
    groundCluster: cluster.isGround,
    keys,
  });
  const raised =
    tier === 'ground' &&
    rule !== 'preview' &&
    whyCicdRaises(cicd, labels[keys.env]);
  if (raised)
    return { tier: 'flight', tierReason: raised, tierEnforcedBy: 'portal' };

  const labelled = (key: string) =>
    `The namespace is labelled ${key}=${labels[key]}.`;
  const tierReason = {
    'tier-label': labelled(keys.tier),
    'approval-label': labelled(keys.approval),
    preview: 'The namespace is a pull request preview.',
    'ground-cluster': `Cluster ${cluster.name} is a Ground cluster.`,
    default: `The namespace has no ${keys.tier} label, and cluster ${cluster.name} is not a Ground cluster.`,
  }[rule];
  return { tier, tierReason, tierEnforcedBy: 'cluster' };
}

function whyCicdRaises(cicd: Cicd, environment: string): string | undefined {
  if ('unreadable' in cicd)
    return `The app's cicd.yaml cannot be read (${cicd.unreadable}), so it counts as Flight.`;
  const word = cicd.tiers
    .get(environment.toLowerCase())
    ?.find(tier => tier !== 'ground');
  if (word === undefined) return undefined;
  return word === 'flight'
    ? `The app's cicd.yaml declares ${environment} Flight.`
    : `The app's cicd.yaml gives ${environment} the unknown tier ${JSON.stringify(word)}, so it counts as Flight. Write ground or flight.`;
}

/** The level that really holds. No policy asks for a warrant where only `cicd.yaml` makes a namespace Flight. */
export function levelOf(
  { tier, tierEnforcedBy }: TierDecision,
  label: string | undefined,
  ofCluster: ApprovalLevel,
): ApprovalLevel | undefined {
  if (tier === 'ground') return undefined;
  const level = approvalLevel(label, ofCluster);
  return level === 'cluster' && tierEnforcedBy === 'portal' ? 'step-up' : level;
}
