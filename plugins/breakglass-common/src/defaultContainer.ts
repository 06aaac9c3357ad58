import type { TargetContainer, TargetPod } from './answers';

/** The container that a request means if it names none. */
export function defaultContainer(
  { containers, lastExit }: TargetPod,
  { forCrash }: { forCrash: boolean },
): TargetContainer | undefined {
  const own = containers.filter(({ proxy }) => !proxy);
  // No other container starts until such a step is done.
  const stuck = own.find(({ kind, running }) => kind === 'init' && running);
  const exited = own.find(({ name }) => name === lastExit?.container);
  const stopped = own.filter(
    ({ kind, running }) => !running && kind !== 'init',
  );
  const crashing =
    exited && (!exited.running || stopped.length === 0 || exited.kind)
      ? exited
      : stopped[0];
  return stuck ?? (forCrash ? crashing : undefined) ?? containers[0];
}
