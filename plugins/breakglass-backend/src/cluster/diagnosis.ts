import type {
  CoreV1Event,
  V1ContainerStatus,
  V1Pod,
} from '@kubernetes/client-node';
import type { EndReason } from '@tower/plugin-breakglass-common/internal';
import { containerStatus } from './podStatus';

export interface StartDiagnosis {
  /** `stalled` may clear by itself, but rarely does. */
  outlook: 'progressing' | 'stalled' | 'failed' | 'running';
  /** In the cluster's words. */
  detail?: string;
}

export interface Ending {
  reason: EndReason;
  detail?: string;
  exitCode?: number;
}

export const abandoned: Ending = {
  reason: 'shell-lost',
  detail: 'The portal was away for too long, so the shell ended itself.',
};

/** The supervisor's exit status, for when no backend was there to be told. See docs/contributing/supervisor.md. */
const endingByStatus: Record<number, Ending | undefined> = {
  0: {
    reason: 'shell-lost',
    detail: 'The shell was stopped while the portal could not record why.',
  },
  10: abandoned,
  11: { reason: 'expired' },
  12: { reason: 'output-cap' },
  13: { reason: 'exited' },
  14: { reason: 'activity-limit' },
};

const badCommandLine = 2;

const hopelessWaits = [
  'ErrImagePull',
  'ImagePullBackOff',
  'ErrImageNeverPull',
  'InvalidImageName',
  'ImageInspectError',
  'RegistryUnavailable',
  'SignatureValidationFailed',
  'CreateContainerConfigError',
  'CreateContainerError',
  'RunContainerError',
];
const stallingEvents = [
  'FailedScheduling',
  'FailedMount',
  'FailedAttachVolume',
  'FailedMapVolume',
  'FailedCreatePodSandBox',
];
/** What the cluster autoscaler and Karpenter say when they are adding a node for a pod. */
const scaleUpEvents = ['TriggeredScaleUp', 'Nominated'];

/** Why a debug container is not answering yet. `events` are the pod's, and matter only for a copy. */
export function diagnoseStart(
  pod: V1Pod | undefined,
  container: string,
  events: CoreV1Event[],
): StartDiagnosis {
  const gone = whyGone(pod);
  // An ephemeral container waits for no init container, and a sidecar is one that may exit and start again.
  const isLive = pod?.spec?.ephemeralContainers?.some(
    ({ name }) => name === container,
  );
  const needed = [
    containerStatus(pod ?? {}, container) ?? [],
    (!isLive && pod?.status?.initContainerStatuses) || [],
  ].flat();
  const failure =
    needed
      .map(status => whyFailed(status, status.name === container))
      .find(Boolean) ?? gone;
  if (failure) return { outlook: 'failed', detail: failure };
  if (containerStatus(pod ?? {}, container)?.state?.running)
    return { outlook: 'running' };

  const time = (event: CoreV1Event) =>
    Number(event.lastTimestamp ?? event.eventTime ?? 0);
  const latest = [...events].sort((a, b) => time(a) - time(b)).at(-1);
  const awaitsNode =
    latest?.reason === 'FailedScheduling' &&
    events.some(({ reason = '' }) => scaleUpEvents.includes(reason));
  const stalled = !awaitsNode && stallingEvents.includes(latest?.reason ?? '');
  return {
    outlook: stalled ? 'stalled' : 'progressing',
    detail: latest?.message,
  };
}

/** Why a running session cannot go on, if the pod shows a reason. `app` is given for a live session. */
export function diagnoseLoss(
  pod: V1Pod | undefined,
  container: string,
  app?: { name: string; containerId?: string },
): Ending | undefined {
  const gone = whyGone(pod);
  if (gone || !pod) return { reason: 'pod-gone', detail: gone ?? '' };

  const status = app && containerStatus(pod, app.name);
  if (
    status &&
    (status.containerID !== app.containerId || !status.state?.running)
  ) {
    const exit = status.state?.terminated ?? status.lastState?.terminated;
    const how = exit ? ` with code ${exit.exitCode} (${exit.reason})` : '';
    return {
      reason: 'container-restarted',
      detail: `Container ${status.name} stopped${how}.`,
    };
  }

  const debug = containerStatus(pod, container);
  const left = debug?.state?.terminated;
  const ending = left && endingByStatus[left.exitCode];
  if (ending) return ending;
  const stopped = left && whyFailed(debug, true);
  return stopped ? { reason: 'shell-lost', detail: stopped } : undefined;
}

/** Why a copy's own instance of the app is not running, and will not be. */
export function whyAppStopped(pod: V1Pod, name: string): string | undefined {
  const status = containerStatus(pod, name);
  const hasFinished = status?.state?.terminated?.exitCode === 0;
  return hasFinished
    ? `Container ${name} has finished, with code 0.`
    : status && whyFailed(status, false);
}

function whyGone(pod: V1Pod | undefined): string | undefined {
  if (!pod) return 'The pod no longer exists.';
  const { reason, message, conditions = [] } = pod.status ?? {};
  const disruption = conditions.find(
    ({ type, status }) => type === 'DisruptionTarget' && status === 'True',
  );
  if (reason && pod.status?.phase === 'Failed') return `${reason}: ${message}`;
  if (disruption) return `${disruption.reason}: ${disruption.message}`;
  return pod.metadata?.deletionTimestamp
    ? 'The pod is being deleted.'
    : undefined;
}

function whyFailed(
  { name, state }: V1ContainerStatus,
  mustRun: boolean,
): string | undefined {
  const { waiting, terminated } = state ?? {};
  const subject = mustRun ? 'The debug container' : `Container ${name}`;
  if (waiting && hopelessWaits.includes(waiting.reason ?? '')) {
    return `${subject} cannot start. ${waiting.reason}: ${waiting.message}`;
  }
  if (terminated && (mustRun || terminated.exitCode !== 0)) {
    // Once a container has run, its message is its own output, which not every reader of the session may see.
    const message = terminated.reason === 'StartError' && terminated.message;
    return `${subject} stopped with code ${terminated.exitCode} (${[terminated.reason, message].filter(Boolean).join(': ')}).${mustRun && terminated.exitCode === badCommandLine ? ' Its image may be of another release than the portal.' : ''}`;
  }
  return undefined;
}
