import { useApi } from '@backstage/core-plugin-api';
import type { Targets } from '@tower/plugin-breakglass-common/internal';
import { useCallback, useRef } from 'react';
import { breakglassApiRef } from './BreakglassApi';
import { untilNextPoll } from './untilNextPoll';
import { useApiQuery, type ApiQuery } from './useApiQuery';

/**
 * Pods come and go during an incident, so the list is polled. `refresh` is for a list that has proved out of date,
 * so it goes past what the backend remembers.
 */
export function useTargets(entityRef: string): ApiQuery<Targets> {
  const api = useApi(breakglassApiRef);
  const isOutOfDate = useRef(false);
  const { refresh, ...query } = useApiQuery<Targets>({
    key: ['targets', entityRef],
    async load(last) {
      const fresh = isOutOfDate.current;
      isOutOfDate.current = false;
      return withLastKnown(await api.targets(entityRef, { fresh }), last);
    },
    pollMs: () => untilNextPoll(20_000),
  });
  return {
    ...query,
    refresh: useCallback(() => {
      isOutOfDate.current = true;
      refresh();
    }, [refresh]),
  };
}

/** A cluster that misses a poll keeps its environments, and so a form on one of them keeps what was typed. */
function withLastKnown(targets: Targets, last?: Targets): Targets {
  const kept = (last?.environments ?? []).filter(({ cluster }) =>
    targets.unreachable.some(each => each.cluster === cluster),
  );
  return { ...targets, environments: [...targets.environments, ...kept] };
}
