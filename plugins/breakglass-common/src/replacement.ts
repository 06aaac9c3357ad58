import type { Workload } from './answers/fields';

/** Which other pod an approval covers: any of its workload that has nothing more, one of the same template, or none. */
export const covers = ['workload', 'template', 'none'] as const;
export type Cover = (typeof covers)[number];

export function describeCover({
  cover,
  workload,
}: {
  cover: Cover;
  workload?: Workload;
}): string {
  const covered = `If this pod is gone by the start, its replacement in ${workload?.kind} ${workload?.name} is used`;
  return {
    none: 'No other pod is covered, even if this one is replaced.',
    template: `${covered}, if it has the same pod template. At the cluster level, these terms do not outlast a rollout.`,
    workload: `${covered}, if it has the same container and image, and nothing more to read.`,
  }[cover];
}
