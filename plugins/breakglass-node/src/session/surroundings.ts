import type { V1LimitRange } from '@kubernetes/client-node';
import type { CopyLabels } from './copy/carriedLabels';
import type { User } from './user';

/** What a session must fit into, apart from its pod. */
export interface Surroundings {
  /** With them, a copy's debug container is sized to fit. */
  limitRanges?: V1LimitRange[];
  /** Where the namespace does not admit the debug image's own. */
  defaultUser?: User;
  copyLabels?: CopyLabels;
}
