import type { V1LimitRange } from '@kubernetes/client-node';
import type { Selecting } from './copy/carriedLabels';
import type { User } from './user';

/** What a session must fit into, apart from its pod. */
export interface Surroundings {
  /** With them, a copy's debug container is sized to fit. */
  limitRanges?: V1LimitRange[];
  /** Where the namespace does not admit the debug image's own. */
  defaultUser?: User;
  /** The labels that a copy should take from its original, and all in the namespace that selects pods. */
  copyLabels?: { keys: string[]; selecting: Selecting[] };
}
