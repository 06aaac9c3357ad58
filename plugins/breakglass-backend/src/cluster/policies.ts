import {
  BreakglassError,
  failureOf,
  messageOf,
} from '@tower/plugin-breakglass-common/internal';
import {
  describeDrift,
  findPolicyDrift,
  pinnedImageWording,
  type Installation,
  type ReadObject,
} from '@tower/plugin-breakglass-node/internal';
import { pause, seconds } from '../clock';
import type { Settings } from '../settings';
import type { Cluster } from './Cluster';
import { isForbidden } from './ClusterError';
import { isOutgoing } from './outgoing';

export async function installationOf(
  cluster: Cluster,
  { image, labels, clusters }: Settings,
): Promise<Installation> {
  return {
    identity: await cluster.identity(),
    image,
    groundCluster: cluster.isGround,
    approval: cluster.approval,
    keys: labels,
    jwtPrefix: clusters[cluster.name]?.jwtPrefix,
  };
}

export const outgoingOf = ({ name }: Cluster, { clusters }: Settings) =>
  clusters[name]?.outgoing;

/** How long an apply may take to get from the first policy that it changes to the last. */
const changeoverMs = 12 * seconds;

/** Policies change one at a time, so during a changeover a failure may only mean that it is half done. */
async function acrossChangeover<T>(
  isChanging: (error: unknown) => boolean,
  work: () => Promise<T>,
): Promise<T> {
  for (let wait = 100, waited = 0; ; wait = Math.min(2 * wait, seconds)) {
    try {
      return await work();
    } catch (error) {
      if (!isChanging(error) || waited >= changeoverMs) throw error;
      await pause(wait);
      waited += wait;
    }
  }
}

/** Without its policies, nothing but the portal would limit what a grant can do. Answers the image that they pin. */
export async function assertPoliciesHold(
  cluster: Cluster,
  settings: Settings,
): Promise<string> {
  const read: ReadObject = ref => cluster.object(ref);
  const expected = await installationOf(cluster, settings);
  const outgoing = outgoingOf(cluster, settings);
  return acrossChangeover(
    error =>
      outgoing !== undefined &&
      // The right to read a new release's policy comes after the policy.
      (failureOf(error).code === 'policies-differ' || isForbidden(error)),
    async () => {
      if (outgoing && (await isOutgoing(read, expected, outgoing)))
        return outgoing.image;
      const drift = await findPolicyDrift(read, expected);
      if (drift.length === 0) return expected.image;
      throw new BreakglassError(
        'policies-differ',
        `No session can start in cluster ${cluster.name}, because its admission policies are not the expected ones: ${drift.map(describeDrift).join('; ')}. An admin must apply the output of "breakglass manifests".`,
      );
    },
  );
}

/** The cluster is asked for its image only while it may pin either of two. Admission learns of a change a moment after it can be read. */
export function withPinnedImage<T>(
  cluster: Cluster,
  settings: Settings,
  launch: (image: string) => Promise<T>,
): Promise<T> {
  if (!outgoingOf(cluster, settings)) return launch(settings.image);
  return acrossChangeover(
    error => messageOf(error).includes(pinnedImageWording),
    async () => launch(await assertPoliciesHold(cluster, settings)),
  );
}
