import type { Terms } from '@tower/plugin-breakglass-common/internal';
import {
  defaultUserIn,
  type Surroundings,
} from '@tower/plugin-breakglass-node/internal';
import type { Cluster, Namespace } from './Cluster';

/** Reads only what a session of this mode needs. `keys` are those of the `copyLabels` setting. */
export async function surroundingsOf(
  cluster: Cluster,
  namespace: Namespace,
  mode: Terms['mode'],
  keys: string[],
): Promise<Surroundings> {
  const defaultUser = defaultUserIn(namespace);
  if (mode === 'live') return { defaultUser };
  const name = namespace.metadata?.name ?? '';
  const [limitRanges, selecting] = await Promise.all([
    cluster.limitRanges(name),
    keys.length > 0 ? cluster.selecting(name) : [],
  ]);
  return { defaultUser, limitRanges, copyLabels: { keys, selecting } };
}
