import type {
  V1Container,
  V1ContainerStatus,
  V1Pod,
  V1PodSpec,
} from '@kubernetes/client-node';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';

/** The container that a session is about, in its pod. */
export interface Target {
  name: string;
  pod: V1Pod;
  spec: V1PodSpec;
  container: V1Container;
  status?: V1ContainerStatus;
}

export function isSidecar(initContainer: V1Container): boolean {
  return initContainer.restartPolicy === 'Always';
}

/** The containers that run for as long as the pod does. */
export function lastingContainers(spec: V1PodSpec | undefined): V1Container[] {
  return [
    ...(spec?.containers ?? []),
    ...(spec?.initContainers ?? []).filter(isSidecar),
  ];
}

export function everyContainer(spec: V1PodSpec | undefined): V1Container[] {
  return [...(spec?.containers ?? []), ...(spec?.initContainers ?? [])];
}

/** An init container that must end before the next container starts. */
export function isInitStep({ spec, container }: Target): boolean {
  return !lastingContainers(spec).includes(container);
}

export function statusOf(
  pod: V1Pod,
  container: string,
): V1ContainerStatus | undefined {
  const { containerStatuses = [], initContainerStatuses = [] } =
    pod.status ?? {};
  return [...containerStatuses, ...initContainerStatuses].find(
    ({ name }) => name === container,
  );
}

export function findTarget(
  pod: V1Pod,
  containerName: string,
): Target | undefined {
  const container = everyContainer(pod.spec).find(
    ({ name }) => name === containerName,
  );
  if (!container || !pod.spec) return undefined;
  return {
    name: pod.metadata?.name ?? '',
    pod,
    spec: pod.spec,
    container,
    status: statusOf(pod, containerName),
  };
}

export function noSuchContainer(pod: V1Pod, container: string): string {
  const names = everyContainer(pod.spec).map(({ name }) => name);
  return `${pod.metadata?.name} has no container named ${container}. It has: ${names.join(', ')}.`;
}

export function targetOf(pod: V1Pod, container: string): Target {
  const target = findTarget(pod, container);
  if (!target)
    throw new BreakglassError(
      'target-unusable',
      noSuchContainer(pod, container),
    );
  return target;
}
