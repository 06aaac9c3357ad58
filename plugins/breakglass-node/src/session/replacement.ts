import type { V1Pod } from '@kubernetes/client-node';
import {
  coverOf,
  ifSignable,
  renamingKinds,
  type ApprovalLevel,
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
    node: target.spec.nodeName,
    build: buildOf(target),
    sources: sourcesOf(target.spec, terms),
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
  return whyPoliciesRefuse(target, approved);
}

/** What the `debug-container` policy would say, at the `cluster` level. */
function whyPoliciesRefuse(
  { pod, spec }: Target,
  approved: Approved,
): string | undefined {
  const { lineage, approval, mode } = approved;
  const cover = coverOf({ ...approved, workload: lineage.workload });
  if (cover === 'none')
    return `belongs to a ${lineage.workload?.kind}, whose pods the cluster's policies know only by name`;
  const needsTemplate =
    cover === 'template' ||
    (approval === 'cluster' && mode === 'live' && spec.hostNetwork);
  return needsTemplate && revisionOf(pod) !== lineage.revision
    ? "has another pod template, so the cluster's policies cannot tell that it has nothing more to read"
    : undefined;
}
