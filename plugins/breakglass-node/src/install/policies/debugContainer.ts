import { terminationMessagePath } from '../../image';
import { annotations, debugName } from '../../marks';
import { appMountRoot, tokenPath, wholeVolumeRoot } from '../../session/mounts';
import { shellCommand } from '../../session/shell';
import type { Installation } from '../installation';
import { allOf, annotation, isEmpty, isOff, literal } from './cel';
import { isDebugName, sessionNameOf } from './conditions';
import { calledBy, requestsTo, type Policy, type Rule } from './policy';
import { signedPodRules } from './signedPod';
import { shellWarrantRules, shellWarrantVariables } from './warrant';

/** The names of the pod's volumes that a shell must not mount. */
export const closedVolumes = `object.spec.?volumes.orValue([]).filter(v,
  has(v.hostPath) ||
  v.?projected.?sources.orValue([]).exists(s, has(s.serviceAccountToken) || has(s.podCertificate)) ||
  (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c, c.?volumeMounts.orValue([]).exists(m,
    m.name == v.name && m.mountPath == ${literal(tokenPath)}))
).map(v, v.name)`;

/** `owner` is a container, or the spec of a pod. */
export function staysConfined(owner: string): string {
  const context = `${owner}.?securityContext`;
  return allOf(
    `${context}.?seccompProfile.?type.orValue("") != "Unconfined"`,
    `${context}.?appArmorProfile.?type.orValue("") != "Unconfined"`,
    `${context}.?seLinuxOptions.?type.orValue("") in ["", "container_t"]`,
    isOff(context, 'windowsOptions.?hostProcess'),
  );
}

export const pinnedImageWording = 'a debug container must run the pinned image';

export const masksProc =
  'c.?securityContext.?procMount.orValue("Default") == "Default"';

/** Webhooks give these to every container, New Relic's with no way to opt out. Neither the loader nor the runtime heeds them. */
const agentVariables = '^(TZ|NEW_RELIC_METADATA_[A-Z_]+)$';
const publicFields = ['metadata.name', 'metadata.namespace', 'spec.nodeName'];

function ofEachShell(message: string, ...conditions: string[]): Rule {
  return {
    message,
    expression: `variables.shells.all(c,\n${allOf(...conditions)})`,
  };
}

function ofEachMount(message: string, ...conditions: string[]): Rule {
  return ofEachShell(
    message,
    `c.?volumeMounts.orValue([]).all(m,\n${allOf(...conditions)})`,
  );
}

/** What a debug container must be, in a live pod or a copy. Needs the variables `shells` and `closedVolumes`. */
export function shellRules({ image }: Installation): Rule[] {
  const context = 'c.?securityContext';
  const hooks = [
    'lifecycle',
    'livenessProbe',
    'readinessProbe',
    'startupProbe',
  ];
  return [
    ofEachShell(
      `a debug container must be named ${debugName('<session id>')}`,
      isDebugName(sessionNameOf('c')),
    ),
    ofEachShell(
      `${pinnedImageWording}, ${image}`,
      `c.image == ${literal(image)}`,
    ),
    ofEachShell(
      'a debug container must run the supervisor, and no hook or probe',
      `c.?command.orValue([]) == ${literal(shellCommand)}`,
      ...hooks.map(hook => `!has(c.${hook})`),
    ),
    ofEachShell(
      "a debug container must have no env or envFrom, but for a time zone and New Relic's metadata",
      `c.?env.orValue([]).all(e, e.name.matches(${literal(agentVariables)}) &&
(!has(e.valueFrom) || e.valueFrom.?fieldRef.?fieldPath.orValue("") in ${literal(publicFields)}))`,
      isEmpty('c', 'envFrom'),
    ),
    ofEachShell(
      'a debug container must set a user and a group that are not root',
      `${context}.?runAsNonRoot.orValue(false)`,
      `${context}.?runAsUser.orValue(0) != 0`,
      `${context}.?runAsGroup.orValue(0) != 0`,
    ),
    ofEachShell(
      'a debug container must have a read-only root filesystem',
      `${context}.?readOnlyRootFilesystem.orValue(false)`,
      // The kubelet mounts a writable file at this path.
      `c.?terminationMessagePath.orValue("") == "${terminationMessagePath}"`,
    ),
    ofEachShell(
      'a debug container must not be privileged or allow privilege escalation',
      isOff(context, 'privileged'),
      `!${context}.?allowPrivilegeEscalation.orValue(true)`,
    ),
    ofEachShell(
      'a debug container must drop all capabilities and add none',
      `"ALL" in ${context}.?capabilities.?drop.orValue([])`,
      isEmpty(context, 'capabilities.?add'),
    ),
    ofEachShell(
      'a debug container must have the RuntimeDefault seccomp profile, and lift no other confinement',
      `${context}.?seccompProfile.?type.orValue("") == "RuntimeDefault"`,
      staysConfined('c'),
      masksProc,
    ),
    ofEachMount(
      "a debug container's mounts must be read-only",
      'm.?readOnly.orValue(false)',
      'm.?mountPropagation.orValue("None") == "None"',
    ),
    ofEachShell(
      'a debug container must have no block device',
      isEmpty('c', 'volumeDevices'),
    ),
    ofEachMount(
      'a debug container must not mount a service account token or a host path',
      '!(m.name in variables.closedVolumes)',
    ),
    // Anywhere else, a volume could replace the pinned image's programs.
    ofEachMount(
      `a debug container's mounts must be under ${appMountRoot} or ${wholeVolumeRoot}`,
      `m.mountPath.matches(${literal(`^(${appMountRoot}|${wholeVolumeRoot})/`)})`,
      '!(".." in m.mountPath.split("/"))',
    ),
    ofEachShell(
      `process access needs the session's id in the pod's annotation ${annotations.processAccess}`,
      `(c.?targetContainerName.orValue("") == "" && ${isOff('object.spec', 'shareProcessNamespace')}) ||\n${sessionNameOf('c')} == ${literal(debugName(''))} + ${annotation('object', annotations.processAccess)}`,
    ),
  ];
}

export function debugContainerPolicy(installation: Installation): Policy {
  return {
    name: 'debug-container',
    caller: calledBy(installation.identity),
    requests: [requestsTo(['pods/ephemeralcontainers'], ['UPDATE'])],
    variables: {
      // Kubernetes lets nobody change the containers that are already there.
      shells:
        'object.spec.?ephemeralContainers.orValue([]).filter(c,\n!oldObject.spec.?ephemeralContainers.orValue([]).exists(old, old.name == c.name))',
      closedVolumes,
      ...shellWarrantVariables(installation),
    },
    rules: [
      ...shellRules(installation),
      {
        message:
          "a debug container must not join a pod that shares the node's processes or memory",
        expression: allOf(
          isOff('object.spec', 'hostPID'),
          isOff('object.spec', 'hostIPC'),
        ),
      },
      ...shellWarrantRules('live'),
      ...signedPodRules(),
    ],
  };
}
