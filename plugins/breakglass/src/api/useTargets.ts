import { useApi } from '@backstage/core-plugin-api';
import type { Targets } from '@tower/plugin-breakglass-common/internal';
import { breakglassApiRef } from './BreakglassApi';
import { useApiQuery } from './useApiQuery';

/** Pods come and go during an incident, so the list is kept fresh. */
export function useTargets(entityRef: string) {
  const api = useApi(breakglassApiRef);
  return useApiQuery<Targets>({
    key: ['targets', entityRef],
    load: async last => withLastKnown(await api.targets(entityRef), last),
    pollMs: () => 20_000,
  });
}

/** A cluster that misses a poll keeps its environments, and so a form on one of them keeps what was typed. */
function withLastKnown(targets: Targets, last?: Targets): Targets {
  const kept = (last?.environments ?? []).filter(({ cluster }) =>
    targets.unreachable.some(each => each.cluster === cluster),
  );
  return { ...targets, environments: [...targets.environments, ...kept] };
}
