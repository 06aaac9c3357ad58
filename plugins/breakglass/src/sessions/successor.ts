import {
  debuggablePods,
  type TargetPod,
} from '@tower/plugin-breakglass-common/internal';

/** A pod as it was when someone chose it. A session remembers only the name. */
export type ChosenPod = Pick<TargetPod, 'name'> &
  Partial<Pick<TargetPod, 'workload'>>;

/** What a controller adds to its name: a hash and a suffix from Kubernetes' alphabet without vowels, or an ordinal. */
const generated =
  /(-[bcdfghj-np-tv-xz0-9]{6,10})?-[bcdfghj-np-tv-xz24-9]{5}$|-\d+$/;

export function workloadOf({ workload }: ChosenPod): string | undefined {
  return workload && `${workload.kind} ${workload.name}`;
}

/** The pods that could stand in for one that has gone: those of its own workload, the ready ones first. */
export function successorsOf(gone: ChosenPod, pods: TargetPod[]): TargetPod[] {
  const stem = ({ name }: ChosenPod) => name.replace(generated, '');
  return debuggablePods(pods)
    .filter(pod =>
      gone.workload
        ? workloadOf(pod) === workloadOf(gone)
        : pod.workload && stem(pod) === stem(gone),
    )
    .sort((a, b) => Number(b.ready) - Number(a.ready));
}
