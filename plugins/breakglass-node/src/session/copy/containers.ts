import type {
  V1Container,
  V1Pod,
  V1ResourceRequirements,
  V1Volume,
} from '@kubernetes/client-node';
import { posix } from 'node:path';
import { imageUser, supervisorPath } from '../../image';
import { debugName } from '../../marks';
import { compact, pick } from '../fields';
import type { Launch } from '../shell';
import { isSidecar, type Target } from '../target';
import { lockedDown, shellUser } from '../user';
import type { DownwardValues } from './downward';
import { unlessProxied } from './mesh';
import { unprivilegedContainer } from './privileges';
import { copyMounts } from './volumes';

/** The app's image may have no program of use, so the supervisor is put here to hold its container. */
export const holdVolume: V1Volume = { name: 'breakglass-hold', emptyDir: {} };
const holdMount = { name: holdVolume.name, mountPath: '/.breakglass' };

export const holdCommand = [
  posix.join(holdMount.mountPath, posix.basename(supervisorPath)),
  'hold',
];

/**
 * It comes first, and the kubelet starts no other container until its hook is done. An init
 * container would take a second longer, because the kubelet must first notice that it has ended.
 */
export function holdInstaller(
  { image, defaultUser = imageUser }: Launch,
  resources: V1ResourceRequirements,
): V1Container {
  return {
    name: holdVolume.name,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: [supervisorPath, 'sleep'],
    lifecycle: {
      postStart: {
        exec: { command: [supervisorPath, 'install', holdMount.mountPath] },
      },
    },
    resources,
    securityContext: lockedDown(defaultUser),
    volumeMounts: [holdMount],
  };
}

export function heldContainer(
  target: Target,
  { sessionId, terms, defaultUser }: Launch,
  downward: DownwardValues,
): V1Container {
  const { pod, container } = target;
  const { command, args = [], securityContext } = container;
  // `app` shows these to whoever wants to start it by hand.
  const start = command?.length
    ? ['command', ...command, ...args]
    : ['args', ...args];
  return compact({
    ...pick(
      container,
      'name',
      'image',
      'imagePullPolicy',
      'workingDir',
      'envFrom',
    ),
    command: holdCommand,
    args: [debugName(sessionId), ...(start.length > 1 ? start : [])],
    env: downward.env(container),
    securityContext: {
      ...lockedDown(shellUser(target, terms, { defaultUser })),
      readOnlyRootFilesystem:
        !terms.processControl ||
        Boolean(securityContext?.readOnlyRootFilesystem),
    },
    volumeMounts: [
      ...copyMounts(pod, container, true),
      { ...holdMount, readOnly: true },
    ],
  });
}

export function runningContainer(
  pod: V1Pod,
  container: V1Container,
  downward: DownwardValues,
): V1Container {
  const sidecar =
    pod.spec?.initContainers?.includes(container) && isSidecar(container);
  const { startupProbe, lifecycle: { postStart } = {} } = container;
  return compact({
    ...pick(
      container,
      'name',
      'image',
      'imagePullPolicy',
      'workingDir',
      'envFrom',
      'command',
      'args',
      'stdin',
      'tty',
    ),
    // A sidecar's startup probe is what makes the app wait for it.
    ...(sidecar && {
      ...pick(container, 'restartPolicy'),
      startupProbe: unlessProxied(pod, startupProbe),
      ports: container.ports?.map(port =>
        pick(port, 'name', 'containerPort', 'protocol'),
      ),
    }),
    env: downward.env(container),
    // A preStop hook could sign the original out of whatever they share.
    lifecycle: compact({ postStart: unlessProxied(pod, postStart) }),
    securityContext: unprivilegedContainer(container.securityContext),
    volumeMounts: copyMounts(pod, container, false),
  });
}
