import type { TargetContainer, TargetPod } from './answers';

/** A pod that is being deleted cannot be debugged. */
export function debuggablePods(pods: TargetPod[]): TargetPod[] {
  return pods.filter(pod => pod.status !== 'Terminating');
}

/** The pod that a client offers first. */
export function defaultPod(
  pods: TargetPod[],
  { forCrash }: { forCrash: boolean },
): TargetPod | undefined {
  if (!forCrash) return pods.find(pod => pod.ready) ?? pods[0];
  // A Job's pod that has finished is not ready either.
  const isWell = (pod: TargetPod) => pod.ready || pod.status === 'Completed';
  return [...pods].sort(
    (a, b) => Number(isWell(a)) - Number(isWell(b)) || b.restarts - a.restarts,
  )[0];
}

/** The container that a request means if it names none. */
export function defaultContainer(
  { containers, lastExit }: TargetPod,
  { forCrash }: { forCrash: boolean },
): TargetContainer | undefined {
  if (!forCrash) return containers[0];
  const own = containers.filter(({ proxy }) => !proxy);
  // No later container starts until such a step is done.
  const stuck = own.find(({ kind, running }) => kind === 'init' && running);
  const stopped = own.filter(
    ({ kind, running }) => !running && kind !== 'init',
  );
  const exited = own.find(({ name }) => name === lastExit?.container);
  const hasRecovered = exited?.running && !exited.kind && stopped.length > 0;
  return (
    stuck ?? (hasRecovered ? undefined : exited) ?? stopped[0] ?? containers[0]
  );
}
