import { approvalLevels } from '@tower/plugin-breakglass-common/internal';
import {
  approvalLevel,
  namespaceTier,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace } from '../cluster/Cluster';

/** The marks on a namespace that protect it. Stored as they are, so that a change of the portal's settings is no change of these. */
export interface Guards {
  isApp: boolean;
  labels: Record<string, string>;
  pinnedOwner?: string;
}

export function guardsOf({ metadata }: Namespace, keys: LabelKeys): Guards {
  const { labels = {}, annotations = {} } = metadata ?? {};
  return {
    isApp: Boolean(labels[keys.app] && labels[keys.env]),
    labels: Object.fromEntries(
      [keys.tier, keys.approval, keys.ephemeralEnv]
        .filter(key => key in labels)
        .map(key => [key, labels[key]]),
    ),
    pinnedOwner: annotations[keys.owner],
  };
}

/** Each completes a sentence that begins with the namespace's name. */
export function loweringsOf(
  before: Guards,
  now: Guards,
  cluster: Pick<Cluster, 'isGround' | 'approval'>,
  keys: LabelKeys,
): string[] {
  const [was, is] = [before, now].map(({ labels }) => ({
    ...namespaceTier(labels, { groundCluster: cluster.isGround, keys }),
    level: approvalLevel(labels[keys.approval], cluster.approval),
    isPreview: labels[keys.ephemeralEnv] === 'true',
  }));
  const wasFlight = was.tier === 'flight';
  return [
    wasFlight && is.tier === 'ground' && 'was lowered from Flight to Ground',
    approvalLevels.indexOf(is.level) < approvalLevels.indexOf(was.level) &&
      `was lowered from the ${was.level} level to ${is.level}`,
    is.isPreview &&
      !was.isPreview &&
      `was labelled ${keys.ephemeralEnv}=true, as a preview is`,
    wasFlight &&
      before.isApp &&
      !now.isApp &&
      `lost the label ${keys.app} or ${keys.env}, which opens it to exec`,
    before.pinnedOwner !== undefined &&
      now.pinnedOwner !== before.pinnedOwner &&
      `no longer pins its owner to ${before.pinnedOwner}`,
  ].filter(change => typeof change === 'string');
}
