import type { V1Container } from '@kubernetes/client-node';
import { readsApp, type Terms } from '@tower/plugin-breakglass-common/internal';
import { copyBounds, type ShellLimits } from '../bounds';
import { about, when, wholeVolumeNotice } from '../notices';
import { amountOf, describeBytes } from '../quantity';
import { isSidecar, type Target } from '../target';
import { copyLogCap } from './copy';
import { lineupOf } from './lineup';
import { requiredNode } from './placement';
import { isPrivileged } from './privileges';
import { ordinaryResources, type CopySizes } from './resources';
import {
  isCarried,
  isSharedStorage,
  mountedVolumes,
  sharedWithShell,
  startsEmpty,
} from './volumes';

const namesOf = (things: { name: string }[]) => things.map(({ name }) => name);

/** What a copy will lack, or do differently from the original. */
export function copyNotices(
  target: Target,
  terms: Terms,
  sizes: CopySizes,
  limits: ShellLimits,
): string[] {
  const { init, main } = lineupOf(target, terms);
  const containers = [...init, ...main];
  const seen =
    terms.hold && terms.volumeAccess ? [target.container] : containers;
  return [
    ...containerNotices(target, containers, terms),
    ...storageNotices(target, seen, terms),
    ...nodeNotices(target, containers, terms),
    ...sizeNotices(containers, sizes, limits),
  ];
}

function sizeNotices(
  containers: V1Container[],
  { shell, apps }: CopySizes,
  limits: ShellLimits,
): string[] {
  const logCap = copyLogCap(shell);
  const { memory, scratch } = copyBounds(shell, limits);
  const lowered = containers.flatMap(({ name, resources }) =>
    Object.entries(apps[name].limits ?? {}).flatMap(([resource, limit]) =>
      amountOf(limit) < amountOf(resources?.limits?.[resource] ?? '0')
        ? [`${name} a ${resource} limit of ${limit}`]
        : [],
    ),
  );
  return [
    ...about(
      lowered,
      list =>
        `To fit the namespace's LimitRange, the copy gives ${list}, which is less than the original has.`,
    ),
    ...when(
      scratch < limits.scratchBytes,
      `To fit the namespace's LimitRange, the shell gets ${describeBytes(memory)} of memory, with ${describeBytes(scratch)} of scratch space among that.`,
    ),
    ...(logCap
      ? [
          `The copy has an ephemeral-storage limit, so the session ends before it has logged ${describeBytes(logCap)}.`,
        ]
      : []),
  ];
}

function containerNotices(
  target: Target,
  containers: V1Container[],
  terms: Terms,
): string[] {
  const { spec, container: chosen } = target;
  const { hold, processAccess } = terms;
  const whenRunning = lineupOf(target, { hold: false, processAccess });
  const all = [...whenRunning.init, ...whenRunning.main];
  const isStep = (container: V1Container) =>
    whenRunning.init.includes(container) && !isSidecar(container);
  const steps = namesOf(all.filter(isStep));
  const mesh = [...(spec.initContainers ?? []), ...spec.containers].filter(
    container => !all.includes(container),
  );
  const meshNotices = about(
    namesOf(mesh),
    list =>
      `The copy is outside the service mesh and lacks ${list}, so services that demand mutual TLS will refuse it.`,
  );
  if (hold) {
    return [
      ...about(
        readsApp(terms)
          ? namesOf(all.slice(0, all.indexOf(chosen)).filter(isStep))
          : [],
        list =>
          `A held copy runs no init step, so whatever ${list} would prepare is missing.`,
      ),
      ...about(
        processAccess
          ? namesOf(all.filter(each => each !== chosen && !isStep(each)))
          : [],
        list => `A held copy has only ${chosen.name}, and lacks ${list}.`,
      ),
      ...meshNotices,
    ];
  }
  const hasProbesOrHooks = containers.some(
    ({ livenessProbe, readinessProbe, startupProbe, lifecycle }) =>
      livenessProbe || readinessProbe || startupProbe || lifecycle?.preStop,
  );
  return [
    ...about(
      steps,
      list =>
        `The copy runs ${list} again, with the app's real credentials. If an init step fails, the shell cannot start.`,
    ),
    ...meshNotices,
    ...when(
      hasProbesOrHooks,
      'The app runs without its probes and preStop hooks, and is not restarted if it exits.',
    ),
    ...about(
      namesOf(
        containers.filter(({ securityContext }) =>
          isPrivileged(securityContext),
        ),
      ),
      list =>
        `A copy is never privileged, so ${list} may fail for lack of the original's privileges.`,
    ),
  ];
}

function storageNotices(
  target: Target,
  containers: V1Container[],
  terms: Terms,
): string[] {
  const { spec } = target;
  const volumes = mountedVolumes(target, terms);
  const used = namesOf(
    containers.flatMap(({ volumeMounts = [] }) => volumeMounts),
  );
  const originals = (spec.volumes ?? []).filter(({ name }) =>
    used.includes(name),
  );
  const devices = containers.flatMap(({ volumeDevices = [] }) => volumeDevices);
  const node = requiredNode(target, volumes);
  const { mounts, fitsInPlace } = sharedWithShell(target, terms);
  return [
    ...about(
      namesOf(volumes.filter(isSharedStorage)),
      list =>
        `Storage that the original uses is read-only in the copy: ${list}.`,
    ),
    ...when(
      node,
      `To share the original's claims, the copy must fit on its node, ${node}. The session ends if the app needs one of them on another node. A ReadWriteOncePod claim cannot be shared: debug the live pod instead.`,
    ),
    ...about(
      namesOf(originals.filter(startsEmpty)),
      list =>
        `Scratch volumes start empty in a copy: ${list}. Only a live session sees what the original wrote there.`,
    ),
    ...about(
      namesOf([...originals.filter(volume => !isCarried(volume)), ...devices]),
      list =>
        `A copy gets no host paths, block devices or directly attached disks, so it lacks ${list}.`,
    ),
    ...mounts.filter(mount => !fitsInPlace(mount)).map(wholeVolumeNotice),
  ];
}

function nodeNotices(
  { spec }: Target,
  containers: V1Container[],
  { hold }: Terms,
): string[] {
  const hostPorts = containers.some(({ ports }) =>
    ports?.some(port => port.hostPort),
  );
  const ofTheNode = Object.entries({
    network: spec.hostNetwork,
    processes: spec.hostPID,
    'shared memory': spec.hostIPC,
    ports: hostPorts && !spec.hostNetwork,
  }).flatMap(([name, shared]) => (shared ? [name] : []));
  const devices = containers
    .flatMap(({ resources }) => Object.keys(resources?.limits ?? {}))
    .filter(name => !ordinaryResources.some(each => each === name));
  const { podAffinity, podAntiAffinity } = spec.affinity ?? {};
  return [
    ...about(
      ofTheNode,
      list => `Unlike the original, the copy does not use the node's ${list}.`,
    ),
    ...about(devices, list =>
      hold
        ? `A held copy does not get ${list}.`
        : `The copy needs ${list} of its own, and cannot start if none is free.`,
    ),
    ...about(
      namesOf(spec.resourceClaims ?? []),
      list => `The copy does not get the devices claimed as ${list}.`,
    ),
    ...when(
      spec.hostname || spec.subdomain,
      "The copy has a host name of its own, and does not take over the original's DNS name.",
    ),
    ...when(
      spec.shareProcessNamespace && !hold,
      "The copy's containers see each other's processes only with process access.",
    ),
    ...when(
      podAffinity || podAntiAffinity || spec.topologySpreadConstraints?.length,
      "The copy ignores the original's rules on running near or away from other pods.",
    ),
    ...when(
      spec.priorityClassName,
      `The copy does not get the priority class ${spec.priorityClassName}, so it may not fit on a full cluster.`,
    ),
  ];
}
