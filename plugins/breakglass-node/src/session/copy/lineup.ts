import type { V1Container } from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import type { Target } from '../target';
import { isMeshContainer } from './mesh';

/** Which of the original's containers a copy has. */
export interface Lineup {
  init: V1Container[];
  main: V1Container[];
}

export function lineupOf(
  { pod, spec, container: chosen }: Target,
  { hold, processAccess }: Pick<Terms, 'hold' | 'processAccess'>,
): Lineup {
  // A sleeping container is of use only to a shell that can see it, and has no reason to start first.
  if (hold) return { init: [], main: processAccess ? [chosen] : [] };
  const belongs = (container: V1Container) =>
    container === chosen || !isMeshContainer(pod, container);
  return {
    init: (spec.initContainers ?? []).filter(belongs),
    main: spec.containers.filter(belongs),
  };
}
