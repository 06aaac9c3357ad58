import type { TargetContainer, TargetPod } from './answers';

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
