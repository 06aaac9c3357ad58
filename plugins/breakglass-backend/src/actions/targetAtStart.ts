import {
  BreakglassError,
  failureOf,
  termsOf,
} from '@tower/plugin-breakglass-common/internal';
import {
  showsBuild,
  takesPlace,
  whyNotCovered,
} from '@tower/plugin-breakglass-node/internal';
import type { Pod } from '../cluster/Cluster';
import type { Clusters } from '../cluster/Clusters';
import { containerStatus, isReady } from '../cluster/podStatus';
import { holdsPod } from '../sessions/busy';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { App, Person } from '../targets/Directory';
import type { Target, Targets } from '../targets/Targets';

interface Deps {
  targets: Targets;
  clusters: Clusters;
  store: SessionStore;
}

const changed = (change: string) =>
  new BreakglassError(
    'target-changed',
    `${change} Ask again for a current pod.`,
  );

/**
 * Decides everything again, for the session's pod or else its replacement. It throws `target-changed` if the approval
 * can no longer be used, and anything else if it may yet be.
 */
export async function targetAtStart(
  deps: Deps,
  person: Person,
  app: App,
  session: SessionRecord,
): Promise<Target> {
  const resolve = (pod: string) =>
    deps.targets.resolve(person, app, { ...session, pod });
  try {
    const named = await resolve(session.pod).catch(error => {
      if (failureOf(error).code === 'not-found' && session.lineage?.workload)
        return undefined;
      throw error;
    });
    const pod =
      named && isUsable(named.pod, session)
        ? named.pod
        : await findReplacement(deps, session, named?.pod);
    const target =
      pod === named?.pod ? named : await resolve(pod.metadata?.name ?? '');
    const change =
      target.pod.metadata?.uid === pod.metadata?.uid
        ? changeBetween(session, target)
        : `Pod ${pod.metadata?.name} has been replaced.`;
    if (change) throw changed(change);
    return target;
  } catch (error) {
    const { code, message } = failureOf(error);
    throw code === 'not-found' || code === 'not-a-target'
      ? changed(message)
      : error;
  }
}

const hasFinished = ({ status }: Pod) =>
  status?.phase === 'Failed' || status?.phase === 'Succeeded';
const isLeaving = (pod: Pod) =>
  pod.metadata?.deletionTimestamp !== undefined || hasFinished(pod);

/** A copy can be made of a pod for as long as it exists. */
function isUsable(pod: Pod, { podUid, mode }: SessionRecord): boolean {
  return (
    pod.metadata?.uid === podUid &&
    (mode === 'copy' ? !pod.metadata.deletionTimestamp : !isLeaving(pod))
  );
}

/** `named` is what now has the pod's name, if anything does. */
async function findReplacement(
  { clusters, store }: Deps,
  session: SessionRecord,
  named?: Pod,
): Promise<Pod> {
  const { lineage, container, mode } = session;
  const original = named?.metadata?.uid === session.podUid ? named : undefined;
  if (!lineage?.workload) {
    if (original) return original;
    throw changed(`Pod ${session.pod} has been replaced.`);
  }
  const approved = { ...session, lineage };
  const pods = await clusters.named(session.cluster).pods(session.namespace);
  const successors = pods
    .filter(pod => !isLeaving(pod) && takesPlace(pod, approved))
    .sort(readyAndNewestFirst);
  const covered = successors.filter(pod => !whyNotCovered(pod, approved));
  const usable = covered.filter(
    pod =>
      showsBuild(pod, approved) &&
      (mode === 'copy' || containerStatus(pod, container)?.state?.running),
  );
  for (const pod of usable) {
    const wanted = { ...session, podUid: pod.metadata?.uid ?? '' };
    const rivals = await store.rivalsOf(wanted);
    if (!rivals.some(other => holdsPod(other, wanted))) return pod;
  }
  // The start then says whose it is.
  if (usable.length > 0) return usable[0];
  if (original && mode === 'copy') return original;

  const gone = `Pod ${session.pod} is gone`;
  if (successors.length > 0 && covered.length === 0)
    throw changed(
      `${gone}, and its replacement ${successors[0].metadata?.name} ${whyNotCovered(successors[0], approved)}.`,
    );
  const { kind, name } = lineage.workload;
  throw new BreakglassError(
    'target-unusable',
    `${gone}, and ${kind} ${name} has no ${mode === 'live' ? 'running ' : ''}replacement for it yet. Start again when it has.`,
  );
}

function readyAndNewestFirst(a: Pod, b: Pod): number {
  const born = ({ metadata }: Pod) => Number(metadata?.creationTimestamp ?? 0);
  return Number(isReady(b)) - Number(isReady(a)) || born(b) - born(a);
}

function changeBetween(
  session: SessionRecord,
  target: Target,
): string | undefined {
  const { namespace } = session;
  const pod = target.pod.metadata?.name;
  if (target.image !== session.image)
    return `The image of ${pod} has changed from ${session.image} to ${target.image}.`;
  if (target.tier !== session.tier)
    return `The tier of ${namespace} has changed. ${target.tierReason}`;
  if (target.pinnedOwner !== session.pinnedOwner)
    return `The pinned owner of ${namespace} has changed.`;
  if (target.needsApproval && !session.approval)
    return `A session in ${namespace} now needs approval.`;
  const level = target.approval ?? 'portal';
  if (level !== (session.approval ?? 'portal'))
    return `Approvals in ${namespace} are now at the ${level} level.`;
  // A request that names no user is for the app's, which the pod may have come to show.
  const terms = termsOf({ ...target.terms, runAs: session.runAs });
  if (JSON.stringify(terms) !== JSON.stringify(termsOf(session)))
    return `Pod ${pod} would now open more than was asked for.`;
  return target.refusal?.message;
}
