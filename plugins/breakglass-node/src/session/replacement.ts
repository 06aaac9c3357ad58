import type { V1Pod } from '@kubernetes/client-node';
import {
  ifSignable,
  readsApp,
  type ApprovalLevel,
  type Cover,
  type Terms,
  type Workload,
} from '@tower/plugin-breakglass-common/internal';
import { sourcesOf } from './sources';
import { findTarget, targetOf, type Target } from './target';
import { revisionOf, workloadOf, writeWorkload } from './workload';

/** What is kept of the pod that was asked for, by which to know its replacement. */
export interface Lineage {
  workload?: Workload;
  revision: string;
  /** False where the revision is only the pod's uid. */
  hasTemplate: boolean;
  hostNetwork?: boolean;
  node?: string;
  /** The digest that its image's tag stood for. */
  build?: string;
  sources: string[];
}

/** A session, as far as it bounds its pod. */
export interface Approved extends Terms {
  pod: string;
  container: string;
  image: string;
  approval?: ApprovalLevel;
  lineage: Lineage;
}

/** Their pods are interchangeable, and a pod's own owner shows an admission policy whose it is. */
const replicatedKinds = [
  'Deployment',
  'Rollout',
  'ReplicaSet',
  'ReplicationController',
];

/** Where a pod's replacement has another name. Any other controller is taken to keep it, as a StatefulSet does. */
const renamingKinds = [...replicatedKinds, 'Job', 'CronJob', 'DaemonSet'];

/** A policy cannot compare two pods, so it holds a live shell that reads anything to the template that was signed for. */
export function coverOf(
  session: Terms & Partial<Pick<Approved, 'approval' | 'lineage'>>,
): Cover {
  const { lineage, approval, mode } = session;
  if (!lineage?.workload) return 'none';
  if (approval !== 'cluster' || mode === 'copy') return 'workload';
  const { kind } = lineage.workload;
  if (renamingKinds.includes(kind) && !replicatedKinds.includes(kind))
    return 'none';
  if (!readsApp(session) && !lineage.hostNetwork) return 'workload';
  return lineage.hasTemplate ? 'template' : 'none';
}

function buildOf({ container, status }: Target): string | undefined {
  if (container.image?.includes('@')) return undefined;
  return /sha256:\w+$/.exec(status?.imageID ?? '')?.[0];
}

export function lineageOf(
  pod: V1Pod,
  container: string,
  terms: Terms,
): Lineage {
  const target = targetOf(pod, container);
  const workload = workloadOf(pod);
  // Nobody could be shown, above the `portal` level, what the approval would cover.
  const isSignable =
    ifSignable('workload', writeWorkload(workload)) &&
    ifSignable('image', target.container.image);
  return {
    workload: isSignable ? workload : undefined,
    revision: revisionOf(pod),
    hasTemplate: revisionOf(pod) !== pod.metadata?.uid,
    hostNetwork: target.spec.hostNetwork,
    node: target.spec.nodeName,
    build: buildOf(target),
    sources: sourcesOf(target, terms),
  };
}

/** Whether a pod stands where the approved one stood. A DaemonSet's or a StatefulSet's other pods do not. */
export function takesPlace(pod: V1Pod, approved: Approved): boolean {
  const { workload, node } = approved.lineage;
  if (!workload || writeWorkload(workloadOf(pod)) !== writeWorkload(workload))
    return false;
  if (workload.kind === 'DaemonSet') return pod.spec?.nodeName === node;
  return (
    renamingKinds.includes(workload.kind) || pod.metadata?.name === approved.pod
  );
}

/** Why the approval does not cover such a pod. It completes a sentence that begins with the pod's name. */
export function whyNotCovered(
  pod: V1Pod,
  approved: Approved,
): string | undefined {
  const { container, image, lineage } = approved;
  const target = findTarget(pod, container);
  if (!target) return `has no container ${container}`;
  if (target.container.image !== image)
    return `has another image, ${target.container.image}`;

  const now = lineageOf(pod, container, approved);
  if (now.build && lineage.build && now.build !== lineage.build)
    return `runs another build of ${image}`;
  const shown = new Set(lineage.sources);
  const [more, ...yetMore] = now.sources.filter(source => !shown.has(source));
  if (more)
    return `has more to read: ${more}${yetMore.length > 0 ? `, and ${yetMore.length} more` : ''}`;

  // What the `debug-container` policy would say, at the `cluster` level.
  const cover = coverOf(approved);
  if (cover === 'none')
    return "is a pod that the cluster's policies cannot hold to these terms";
  return cover === 'template' && now.revision !== lineage.revision
    ? "has another pod template, so the cluster's policies cannot tell that it has nothing more to read"
    : undefined;
}

/** Until a pod has pulled its image, a tag that was pushed again would pass for the approved build. */
export function showsBuild(
  pod: V1Pod,
  { container, lineage }: Approved,
): boolean {
  return !lineage.build || buildOf(targetOf(pod, container)) !== undefined;
}
