import type { V1Pod } from '@kubernetes/client-node';
import type { Workload } from '@tower/plugin-breakglass-common/internal';

/** The workloads that name each of their ReplicaSets after this label of its pods. */
export const templateHashLabels = {
  Deployment: 'pod-template-hash',
  Rollout: 'rollouts-pod-template-hash',
};

export const revisionLabels = [
  ...Object.values(templateHashLabels),
  'controller-revision-hash',
];

/** A CronJob names each Job after its scheduled minute since 1970. A date such as 20270101 would be in 2008. */
function scheduledMinuteOf(job: string, createdAt?: Date): string | undefined {
  const minute = /-(\d{8})$/.exec(job)?.[1];
  const minutesInAYear = 365 * 24 * 60;
  const isFar =
    createdAt &&
    Math.abs(Number(createdAt) / 60_000 - Number(minute)) > minutesInAYear;
  return isFar ? undefined : minute;
}

/** From the pod alone, as the portal may not read its owners. */
export function workloadOf({ metadata }: V1Pod): Workload | undefined {
  const owner = metadata?.ownerReferences?.find(({ controller }) => controller);
  if (!owner) return undefined;
  const { kind, name } = owner;
  const labels = metadata?.labels ?? {};
  const generations = [
    ...Object.entries(templateHashLabels).map(
      ([parent, label]) => ['ReplicaSet', parent, labels[label]] as const,
    ),
    [
      'Job',
      'CronJob',
      scheduledMinuteOf(name, metadata?.creationTimestamp),
    ] as const,
  ];
  for (const [child, parent, suffix] of generations) {
    if (kind === child && suffix && name.endsWith(`-${suffix}`))
      return { kind: parent, name: name.slice(0, -suffix.length - 1) };
  }
  return { kind, name };
}

export function writeWorkload(workload?: Workload): string | undefined {
  return workload && `${workload.kind}/${workload.name}`;
}

/** What a pod shares with all that were made from the same template. With no such label, it is the pod's own uid. */
export function revisionOf({ metadata }: V1Pod): string {
  const labelled = revisionLabels.map(label => metadata?.labels?.[label]);
  return labelled.find(Boolean) ?? metadata?.uid ?? '';
}
