import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { egressProfilesOf } from '@tower/plugin-breakglass-node/internal';
import type { Cluster } from '../cluster/Cluster';

/** Whether the namespace's NetworkPolicies let a copy have the network that is asked for. */
export async function checkEgress(
  cluster: Cluster,
  namespace: string,
  { mode, network, destinations }: Terms,
): Promise<{ refusal?: string; notices?: string[] }> {
  if (mode === 'live' || (network === 'none' && destinations.length === 0))
    return {};
  const { profiles, defaultDeny } = egressProfilesOf(
    await cluster.networkPolicies(namespace),
  );
  const names = ['none', ...profiles.map(({ name }) => name)];
  if (!names.includes(network))
    return {
      refusal: `Namespace ${namespace} has no egress profile named ${network}. The network can be: ${names.join(', ')}.`,
    };
  if (network !== 'none' || !defaultDeny) return {};
  return {
    notices: [
      `A network policy in ${namespace} closes a copy that has no egress profile. If the cluster enforces it, the destinations need a profile that covers them, or a live session.`,
    ],
  };
}
