import {
  isPassing,
  type EndReason,
  type PodOutcome,
} from '@tower/plugin-breakglass-common/internal';
import { pause, seconds } from '../../clock';
import { restartThroughArgo } from '../../cluster/argocd';
import type { Pod } from '../../cluster/Cluster';
import { ClusterError } from '../../cluster/ClusterError';
import { deleteCopy, isLastReady, whyNotReplaced } from '../../cluster/recycle';
import { reasonOf } from '../../reasonOf';
import type { SessionRecord } from '../../sessions/record';
import type { PhaseContext } from '../context';
import type { DebugPod } from '../DebugPod';

type Context = Pick<PhaseContext, 'session' | 'ports'>;

/** The ends that a person brought about. After any other, they may not be done with the pod. */
const chosenEnds: readonly EndReason[] = [
  'ended',
  'exited',
  'terminated',
  'locked',
];
/** How long the kubelet gets to report that a silent shell has stopped. */
const statusPatience = 10 * seconds;
/** How long a disruption budget gets to count a pod that Argo CD deleted. */
const budgetLag = 2 * seconds;

const kept = (message: string): PodOutcome => ({ result: 'kept', message });

/** Deletes the copy, or restarts the live pod, from which an ephemeral container cannot be removed. */
export async function recyclePod(
  { session, ports, lease }: Context & Pick<PhaseContext, 'lease'>,
  debugPod: DebugPod,
  stop: { confirmed: boolean },
): Promise<PodOutcome> {
  const isCopy = session.mode === 'copy';
  const subject = isCopy ? 'The copy' : session.pod;
  if (!debugPod.hasCluster)
    return kept(
      `${subject} and the grant were left to the reaper, because cluster ${session.cluster} is no longer configured.`,
    );
  // A write whose answer never came may still land.
  if (session.error && isPassing(session.error)) await pause(5 * seconds);
  const pod = await debugPod.pod();
  if (!pod && !isCopy && (await debugPod.hasProbe()))
    return kept(
      `${subject} was kept, because no shell was started in it. The container that was to find out the app's user stays in its spec.`,
    );
  if (!pod && session.activeAt === undefined)
    return {
      result: 'gone',
      message: 'No debug container was left in the cluster.',
    };
  if (!pod || (!isCopy && pod.metadata?.deletionTimestamp))
    return { result: 'gone', message: `${subject} was already gone.` };
  const others = isCopy ? [] : await lease.othersInPod(session);
  if (isHandedOn(session, others))
    return kept(
      `${subject} was kept, because another shell of the same requester's went on in it.`,
    );
  if (!isCopy && !session.restart)
    return kept(`${subject} was left as it is, as asked.`);

  const remedy = isCopy
    ? 'The reaper deletes it when it expires.'
    : 'Restart it to be rid of the debug container.';
  if (
    !isCopy &&
    (await mayStay({ session, ports }, debugPod, others, stop.confirmed))
  )
    return kept(
      `${subject} was kept, because ${session.replacedBy ? 'the session was replaced' : 'nobody chose to end the session'}, and no shell is left in it. ${remedy}`,
    );
  if (
    ports.clock() >= session.expiresAt ||
    !(await debugPod.cluster.hasGrant(debugPod.grantName))
  ) {
    return kept(
      `${subject} was left alone, because the grant had already expired or been removed. ${remedy}`,
    );
  }
  try {
    return await (isCopy
      ? deleteCopy(debugPod.cluster, pod, debugPod.podName)
      : restartIfSafe({ session, ports }, debugPod, pod));
  } catch (error) {
    // A refusal would be the same next time, and must not keep the grant alive.
    if (error instanceof ClusterError && !isPassing(error))
      return kept(`${error.message}. ${remedy}`);
    throw error;
  }
}

/** Whether the restart is now another session's to make. It throws, to be asked again, while that is not yet known. */
function isHandedOn(session: SessionRecord, others: SessionRecord[]): boolean {
  if (others.some(({ state }) => state === 'starting'))
    throw new Error('The session that replaces it is still starting');
  return others.some(
    ({ id, state }) => state === 'active' || id === session.replacedBy,
  );
}

async function mayStay(
  { session, ports: { clock } }: Context,
  debugPod: DebugPod,
  others: SessionRecord[],
  confirmed: boolean,
): Promise<boolean> {
  if (chosenEnds.includes(session.endReason ?? 'ended')) return false;
  // No key ever reached it, and none can now.
  if (session.activeAt === undefined) return true;
  // What an earlier shell may have planted is still there.
  const handedOn = others.filter(({ replacedBy }) => replacedBy);
  if ([session, ...handedOn].some(each => each.processControl)) return false;
  if (confirmed) return true;
  for (const until = clock() + statusPatience; clock() < until;) {
    if (!(await debugPod.shellMayRun())) return true;
    await pause(500);
  }
  return false;
}

async function restartIfSafe(
  { session, ports }: Context,
  debugPod: DebugPod,
  pod: Pod,
): Promise<PodOutcome> {
  const unreplaced = whyNotReplaced(pod);
  if (unreplaced) return kept(unreplaced);
  // One at a time, or two sessions that end together would each count on the other's pod. A budget can span controllers.
  return ports.mutex.runExclusive(
    `restart ${session.cluster} ${session.namespace}`,
    async renew => {
      if (
        session.tier === 'flight' &&
        isLastReady(pod, await debugPod.cluster.pods(session.namespace))
      ) {
        return kept(
          `${session.pod} is the last ready pod, so it was not restarted. Restart it when another is ready.`,
        );
      }
      return restart({ session, ports }, debugPod, pod, renew);
    },
  );
}

async function restart(
  { session, ports }: Context,
  { cluster, podName }: DebugPod,
  pod: Pod,
  renewTurn: () => Promise<void>,
): Promise<PodOutcome> {
  const restarted = (how: string): PodOutcome => ({
    result: 'restarted',
    message: `${session.pod} ${how}`,
  });
  async function evict(dryRun: boolean): Promise<PodOutcome | undefined> {
    await renewTurn();
    const objection = await cluster.evictPod(podName, session.podUid, dryRun);
    return objection === undefined
      ? undefined
      : kept(
          `${session.pod} was not restarted, because the cluster cannot spare it: ${objection}. Restart it when it can be spared.`,
        );
  }

  const { argocd } = ports.settings;
  let detour = '';
  if (argocd) {
    // Argo CD deletes, which no budget would stop.
    const refused = await evict(true);
    if (refused) return refused;
    try {
      const application = await restartThroughArgo(argocd, cluster, pod);
      await pause(budgetLag);
      return restarted(
        `was restarted through Argo CD's Application ${application}.`,
      );
    } catch (error) {
      detour = ` Argo CD was not used: ${reasonOf(error)}.`;
    }
  }
  return (
    (await evict(false)) ??
    restarted(`was evicted, and its controller replaces it.${detour}`)
  );
}
