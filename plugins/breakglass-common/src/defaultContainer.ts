import type { TargetContainer, TargetPod } from './answers';

/** The container that a request means if it names none. */
export function defaultContainer(
  { containers, lastExit }: TargetPod,
  { forCrash }: { forCrash: boolean },
): TargetContainer | undefined {
  const own = containers.filter(({ proxy }) => !proxy);
  const stopped = own.filter(({ running }) => !running);
  const suspects = stopped.length > 0 ? stopped : own;
  const crashing =
    suspects.find(({ name }) => name === lastExit?.container) ?? stopped[0];
  return (forCrash ? crashing : undefined) ?? containers[0];
}
