import type { V1PodSpec, V1VolumeMount } from '@kubernetes/client-node';
import { listed, type Terms } from '@tower/plugin-breakglass-common/internal';
import { liveBounds, memoryLimitOf, type ShellLimits } from './bounds';
import { isWholeMount } from './live';
import { liveLogCap } from './logCap';
import {
  holdsPodIdentity,
  isAtTokenPath,
  mountWhole,
  shareableMounts,
} from './mounts';
import { describeBytes } from './quantity';
import { lastingContainers, type Target } from './target';

/** A sentence about these things, if there are any. */
export function about(
  names: string[],
  sentence: (list: string) => string,
): string[] {
  return names.length > 0 ? [sentence(listed([...new Set(names)]))] : [];
}

export function when(condition: unknown, sentence: string): string[] {
  return condition ? [sentence] : [];
}

export function wholeVolumeNotice(mount: V1VolumeMount): string {
  const { name, mountPath } = mount;
  return isWholeMount(mount)
    ? `The shell gets ${name} at ${mountWhole(mount).mountPath}, because the app has not yet made a place for it at ${mountPath}.`
    : `The app mounts only a part of ${name}, at ${mountPath}. The shell gets the whole volume, at ${mountWhole(mount).mountPath}.`;
}

export function liveNotices(
  { name, spec, container }: Target,
  terms: Terms,
  limits: ShellLimits,
): string[] {
  const mounts = terms.volumeAccess ? (container.volumeMounts ?? []) : [];
  const hostPaths = mounts.filter(mount =>
    spec.volumes?.some(volume => volume.name === mount.name && volume.hostPath),
  );
  const logCap = liveLogCap(spec);
  return [
    ...when(
      spec.shareProcessNamespace,
      `${name} shares one process namespace among its containers, so any live session in it has process access to them all.`,
    ),
    ...when(
      spec.hostNetwork &&
        terms.network !== 'none' &&
        terms.destinations.length === 0,
      `${name} uses the node's network, so the shell reaches whatever the node can.`,
    ),
    ...shareableMounts(mounts, spec.volumes)
      .filter(mount => !isWholeMount(mount))
      .map(wholeVolumeNotice),
    ...about(
      hostPaths.map(({ mountPath }) => mountPath),
      list =>
        `The shell does not get the node's own files, which the app mounts at ${list}.`,
    ),
    ...(logCap
      ? [
          `Output counts against the pod's ephemeral-storage limit, so the session ends before it has logged ${describeBytes(logCap)}.`,
        ]
      : []),
    ...memoryNotices(spec, limits),
    ...when(
      terms.processControl,
      "A heap dump pauses the app while it is written, and takes up to the heap's size of the app's disk. A probe that fails meanwhile, or a full disk, can get the app restarted.",
    ),
  ];
}

function memoryNotices(spec: V1PodSpec, limits: ShellLimits): string[] {
  const limit = memoryLimitOf(spec);
  const { memory, scratch } = liveBounds(spec, limits);
  if (limit === undefined || memory >= limits.liveMemoryBytes / 2) return [];
  const risk =
    memory > limit / 8
      ? ' That is over an eighth of the limit, so an app that is close to its own could be killed. A copy has no such risk.'
      : '';
  return [
    `The shell draws on the pod's ${describeBytes(limit)} of memory, so it gets ${describeBytes(memory)}, with ${describeBytes(scratch)} of scratch space among that.${risk}`,
  ];
}

/** What process and volume access will not reach, or will reach besides, in either mode. */
export function accessNotices(target: Target, terms: Terms): string[] {
  const { spec, container } = target;
  const withTokens = (container.volumeMounts ?? []).filter(
    mount =>
      !isAtTokenPath(mount) &&
      spec.volumes?.some(
        volume => volume.name === mount.name && holdsPodIdentity(volume),
      ),
  );
  return [
    ...about(
      terms.volumeAccess ? withTokens.map(({ mountPath }) => mountPath) : [],
      list =>
        `A volume that holds a service account token is never mounted in the shell, so it lacks ${list}.`,
    ),
    ...when(
      terms.mode === 'copy' &&
        !terms.hold &&
        terms.processAccess &&
        lastingContainers(spec).length > 1,
      `In a copy, process access covers every container, not only ${container.name}.`,
    ),
  ];
}
