// Which other pod an approval covers, if the one that was asked for is gone by Start.
import type { Session } from './answers';
import { readsApp } from './request';

/** Their pods are interchangeable, and a pod's own owner shows an admission policy whose it is. */
export const replicatedKinds = [
  'Deployment',
  'Rollout',
  'ReplicaSet',
  'ReplicationController',
];

/** Where a pod's replacement has another name. Any other controller is taken to keep it, as a StatefulSet does. */
export const renamingKinds = [
  ...replicatedKinds,
  'Job',
  'CronJob',
  'DaemonSet',
];

type Covering = Pick<
  Session,
  'workload' | 'approval' | 'mode' | 'processAccess' | 'volumeAccess'
>;

/** A policy cannot compare two pods, so it holds a live shell that reads the app to the template that was signed for. */
export function coverOf(session: Covering): 'none' | 'template' | 'workload' {
  const { workload, approval, mode } = session;
  if (!workload) return 'none';
  if (approval !== 'cluster' || mode === 'copy') return 'workload';
  const { kind } = workload;
  if (renamingKinds.includes(kind) && !replicatedKinds.includes(kind))
    return 'none';
  return readsApp(session) ? 'template' : 'workload';
}

export function describeCover(session: Covering): string {
  const { kind, name } = session.workload ?? {};
  const covered = `If this pod is gone by the start, its replacement in ${kind} ${name} is used`;
  return {
    none: 'No other pod is covered, even if this one is replaced.',
    template: `${covered}, if it has the same pod template. At the cluster level, these terms do not outlast a rollout.`,
    workload: `${covered}, if it has the same container and image, and nothing more to read.`,
  }[coverOf(session)];
}
