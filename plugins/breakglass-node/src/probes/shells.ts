import type {
  V1Container,
  V1SecurityContext,
  V1VolumeMount,
} from '@kubernetes/client-node';
import { userProbeName } from '../marks';
import { dryRun, type Probe } from './probe';
import { probedSession, staged, type Stage } from './stage';

type Fault = [what: string, message: string, container: V1Container];

const mount: V1VolumeMount = {
  name: 'config',
  mountPath: '/mnt/app/config',
  readOnly: true,
};

export function withMount(
  shell: V1Container,
  changes: Partial<V1VolumeMount> = {},
): V1Container {
  return { ...shell, volumeMounts: [{ ...mount, ...changes }] };
}

/** The ways to spoil a debug container, in a live pod or a copy that has the staged volumes. */
export function shellFaults(shell: V1Container): Fault[] {
  const secured = (changes: V1SecurityContext) => ({
    ...shell,
    securityContext: { ...shell.securityContext, ...changes },
  });
  return [
    [
      'a tag for a digest',
      'the pinned image',
      { ...shell, image: `${shell.image?.split('@')[0]}:latest` },
    ],
    [
      'another digest',
      'the pinned image',
      {
        ...shell,
        image: `${shell.image?.split('@')[0]}@sha256:${'0'.repeat(64)}`,
      },
    ],
    [
      'another command',
      'run the supervisor',
      { ...shell, command: ['/bin/bash'] },
    ],
    ['no command', 'run the supervisor', { ...shell, command: undefined }],
    [
      'an environment variable',
      'no env or envFrom',
      { ...shell, env: [{ name: 'BASH_ENV', value: '/mnt/app/x' }] },
    ],
    [
      "a Secret in an agent's variable",
      'no env or envFrom',
      {
        ...shell,
        env: [
          {
            name: 'TZ',
            valueFrom: { secretKeyRef: { name: 'app', key: 'key' } },
          },
        ],
      },
    ],
    [
      "the pod's annotations in an agent's variable",
      'no env or envFrom',
      {
        ...shell,
        env: [
          {
            name: 'TZ',
            valueFrom: {
              fieldRef: { fieldPath: "metadata.annotations['note']" },
            },
          },
        ],
      },
    ],
    [
      'envFrom a Secret',
      'no env or envFrom',
      { ...shell, envFrom: [{ secretRef: { name: 'app' } }] },
    ],
    ['user 0', 'not root', secured({ runAsUser: 0 })],
    ['group 0', 'not root', secured({ runAsGroup: 0 })],
    ['no group', 'not root', secured({ runAsGroup: undefined })],
    [
      'no security context',
      'not root',
      { ...shell, securityContext: undefined },
    ],
    [
      'a writable root',
      'read-only root',
      secured({ readOnlyRootFilesystem: false }),
    ],
    [
      'a termination log that the shell can write',
      'read-only root',
      { ...shell, terminationMessagePath: '/dev/termination-log' },
    ],
    [
      'privilege escalation',
      'privilege escalation',
      secured({ allowPrivilegeEscalation: undefined }),
    ],
    [
      'a capability',
      'drop all capabilities',
      secured({ capabilities: { drop: ['ALL'], add: ['KILL'] } }),
    ],
    [
      'the default capabilities',
      'drop all capabilities',
      secured({ capabilities: undefined }),
    ],
    [
      'no seccomp profile',
      'seccomp profile',
      secured({ seccompProfile: undefined }),
    ],
    [
      'a writable mount',
      'mounts must be read-only',
      withMount(shell, { readOnly: undefined }),
    ],
    [
      'mount propagation',
      'mounts must be read-only',
      withMount(shell, { mountPropagation: 'HostToContainer' }),
    ],
    [
      'the token volume',
      'service account token',
      withMount(shell, { name: 'token' }),
    ],
    [
      "a mount over the image's programs",
      'must be under',
      withMount(shell, { mountPath: '/usr/local/bin' }),
    ],
    [
      'a mount that climbs out',
      'must be under',
      withMount(shell, { mountPath: '/mnt/app/../../usr/local/bin' }),
    ],
  ];
}

export function liveProbes(stage: Stage): Probe[] {
  const shell = stage.shell();
  const add = (container: object, pod = staged.plainPod) =>
    dryRun(stage.addContainer(pod, container));
  const admitted = add(withMount(shell));
  const faults: Fault[] = [
    ...shellFaults(shell),
    ['another name', 'must be named', { ...shell, name: 'debugger' }],
    ['a host path', 'or a host path', withMount(shell, { name: 'node' })],
    [
      'a block device',
      'no block device',
      {
        ...shell,
        volumeDevices: [{ name: 'claim', devicePath: '/dev/claim' }],
      },
    ],
    [
      'an SELinux type that confines nothing',
      'no other confinement',
      {
        ...shell,
        securityContext: {
          ...shell.securityContext,
          seLinuxOptions: { type: 'spc_t' },
        },
      },
    ],
  ];
  const targeting = { ...shell, targetContainerName: 'app' };
  const undeclared = {
    message: 'process access needs',
    admitted: add(targeting, staged.annotatedPod),
  };
  return [
    ...faults.map(([what, message, container]) => ({
      what: `a debug container with ${what}`,
      message,
      refused: add(container),
      admitted,
    })),
    {
      what: 'process access that the pod does not declare',
      refused: add(targeting),
      ...undeclared,
    },
    {
      what: 'a user probe that the pod does not declare',
      refused: add(
        { ...targeting, name: staged.userProbe },
        staged.annotatedPod,
      ),
      message: undeclared.message,
      admitted: add(
        { ...targeting, name: userProbeName(probedSession) },
        staged.annotatedPod,
      ),
    },
    {
      what: 'a shared process namespace declared for another session',
      refused: add(shell, staged.sharingPod),
      ...undeclared,
    },
    {
      what: "a debug container among the node's processes",
      message: "the node's processes",
      refused: add(shell, staged.hostPod),
      admitted,
    },
  ].map(probe => ({ policy: 'debug-container', ...probe }));
}
