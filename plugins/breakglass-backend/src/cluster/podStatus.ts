import type {
  V1Container,
  V1ContainerStatus,
  V1Pod,
} from '@kubernetes/client-node';
import type {
  TargetContainer,
  TargetPod,
} from '@tower/plugin-breakglass-common/internal';
import { isSidecar, workloadOf } from '@tower/plugin-breakglass-node/internal';

/** The names under which meshes add their containers. Linkerd puts its own first. */
const meshProxy =
  /^(linkerd-proxy|istio-proxy|envoy(-sidecar)?|consul-dataplane|kuma-sidecar|nginx-mesh-sidecar|queue-proxy|daprd|(istio|linkerd|kuma|osm)-init|(istio|kuma)-validation|linkerd-network-validator|consul-connect-inject-init|proxyinit)$/;

export function containerStatus(
  pod: V1Pod,
  name: string,
): V1ContainerStatus | undefined {
  const {
    containerStatuses = [],
    initContainerStatuses = [],
    ephemeralContainerStatuses = [],
  } = pod.status ?? {};
  return [
    ...containerStatuses,
    ...initContainerStatuses,
    ...ephemeralContainerStatuses,
  ].find(status => status.name === name);
}

export function isReady(pod: V1Pod): boolean {
  return (
    !pod.metadata?.deletionTimestamp &&
    (pod.status?.conditions ?? []).some(
      ({ type, status }) => type === 'Ready' && status === 'True',
    )
  );
}

export function hasContainer(pod: V1Pod, name: string): boolean {
  const { containers = [], ephemeralContainers = [] } = pod.spec ?? {};
  return [...containers, ...ephemeralContainers].some(
    container => container.name === name,
  );
}

export function summarize(pod: V1Pod): TargetPod {
  const { initContainerStatuses = [], containerStatuses = [] } =
    pod.status ?? {};
  const statuses = [...initContainerStatuses, ...containerStatuses];
  const preferred =
    pod.metadata?.annotations?.['kubectl.kubernetes.io/default-container'];
  const { containers = [], initContainers = [] } = pod.spec ?? {};
  const described =
    (kind?: TargetContainer['kind']) =>
    ({ name, image = '' }: V1Container): TargetContainer => ({
      name,
      image,
      running: Boolean(containerStatus(pod, name)?.state?.running),
      kind,
      proxy: meshProxy.test(name) || undefined,
    });
  return {
    name: pod.metadata?.name ?? '',
    status: statusWord(pod),
    ready: isReady(pod),
    restarts: statuses.reduce((sum, { restartCount }) => sum + restartCount, 0),
    lastExit: lastExit(pod),
    createdAt: pod.metadata?.creationTimestamp?.toISOString(),
    workload: workloadOf(pod),
    containers: [
      ...containers.map(described()),
      ...initContainers.filter(isSidecar).map(described('sidecar')),
      ...initContainers.filter(each => !isSidecar(each)).map(described('init')),
    ].sort(
      (a, b) =>
        Number(a.proxy ?? false) - Number(b.proxy ?? false) ||
        Number(b.name === preferred) - Number(a.name === preferred),
    ),
  };
}

function statusWord(pod: V1Pod): string {
  if (pod.metadata?.deletionTimestamp) return 'Terminating';
  const {
    reason,
    phase = 'Unknown',
    initContainerStatuses = [],
    containerStatuses = [],
  } = pod.status ?? {};
  const trouble = ({ state }: V1ContainerStatus) =>
    state?.waiting?.reason ?? state?.terminated?.reason;
  const init = initContainerStatuses
    .map(trouble)
    .find(word => word && word !== 'Completed' && word !== 'PodInitializing');
  return (
    reason ??
    (init && `Init:${init}`) ??
    containerStatuses.map(trouble).find(Boolean) ??
    phase
  );
}

function lastExit(pod: V1Pod): TargetPod['lastExit'] {
  const { initContainerStatuses = [], containerStatuses = [] } =
    pod.status ?? {};
  // An init container that finished well is no news.
  const troubled = initContainerStatuses.filter(
    ({ state }) => state?.terminated?.exitCode !== 0,
  );
  return [...troubled, ...containerStatuses]
    .flatMap(({ name, state, lastState }) => {
      const exit = state?.terminated ?? lastState?.terminated;
      return exit
        ? {
            container: name,
            reason: exit.reason ?? 'Error',
            code: exit.exitCode,
            at: exit.finishedAt?.toISOString(),
          }
        : [];
    })
    .sort((a, b) => (b.at ?? '').localeCompare(a.at ?? ''))[0];
}
