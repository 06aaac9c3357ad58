import type {
  V1Container,
  V1Pod,
  V1Volume,
  V1VolumeMount,
  V1VolumeProjection,
} from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { posix } from 'node:path';
import { compact, pick } from '../fields';
import {
  holdsPodIdentity,
  isAtTokenPath,
  shareableMounts,
  shellMounts,
} from '../mounts';
import type { Target } from '../target';
import { resolveSubPath, type DownwardValues } from './downward';
import { lineupOf } from './lineup';

export const carriedKinds = [
  'configMap',
  'secret',
  'image',
  'downwardAPI',
  'projected',
  'emptyDir',
  'ephemeral',
  'persistentVolumeClaim',
  'csi',
  'nfs',
] as const;

/** False for a host path, and for a disk that the pod names directly. */
export function isCarried(volume: V1Volume): boolean {
  return carriedKinds.some(kind => volume[kind]);
}

export function startsEmpty(volume: V1Volume): boolean {
  return Boolean(volume.emptyDir || volume.ephemeral);
}

/** Storage that the original may be writing to. */
export function isSharedStorage(volume: V1Volume): boolean {
  return Boolean(volume.persistentVolumeClaim || volume.nfs || volume.csi);
}

const pathOf = ({ mountPath }: V1VolumeMount) => posix.resolve('/', mountPath);

const isInside = (inner: V1VolumeMount, outer: V1VolumeMount) =>
  pathOf(inner).startsWith(`${pathOf(outer)}/`);

/** A container's mounts in the copy. */
export function copyMounts(
  pod: V1Pod,
  container: V1Container,
  hold: boolean,
): V1VolumeMount[] {
  return (container.volumeMounts ?? []).flatMap(mount => {
    const volume = pod.spec?.volumes?.find(({ name }) => name === mount.name);
    if (!volume || !isCarried(volume)) return [];
    if (hold && (holdsPodIdentity(volume) || isAtTokenPath(mount))) return [];
    // With no init step to write the file, the kubelet would make a directory, which cannot be mounted over a file.
    const isPart = mount.subPath || mount.subPathExpr;
    // The shell's scratch space is in the pod's own, and the held app's programs use it too.
    const hidesScratch = pathOf(mount) === '/dev/shm';
    if (hold && startsEmpty(volume) && (isPart || hidesScratch)) return [];

    const subPath = mount.subPathExpr
      ? resolveSubPath(pod, container, mount.subPathExpr)
      : mount.subPath;
    return compact({
      ...pick(mount, 'name', 'mountPath'),
      ...(subPath ? { subPath } : pick(mount, 'subPathExpr')),
      // An empty volume that is read-only could not be given the mount points of those inside it.
      readOnly:
        isSharedStorage(volume) ||
        (hold && startsEmpty(volume) ? undefined : mount.readOnly),
    });
  });
}

export function copyVolume(
  volume: V1Volume,
  downward: DownwardValues,
  hold: boolean,
): V1Volume {
  const {
    name,
    downwardAPI,
    projected,
    emptyDir,
    persistentVolumeClaim,
    csi,
    nfs,
  } = volume;
  if (persistentVolumeClaim)
    return {
      name,
      persistentVolumeClaim: {
        claimName: persistentVolumeClaim.claimName,
        readOnly: true,
      },
    };
  if (nfs)
    return { name, nfs: { ...pick(nfs, 'server', 'path'), readOnly: true } };
  if (csi)
    return {
      name,
      csi: {
        ...pick(
          csi,
          'driver',
          'fsType',
          'volumeAttributes',
          'nodePublishSecretRef',
        ),
        readOnly: true,
      },
    };
  if (downwardAPI)
    return {
      name,
      downwardAPI: {
        ...pick(downwardAPI, 'defaultMode'),
        items: downward.files(downwardAPI.items),
      },
    };
  if (projected) {
    const sources = (projected.sources ?? []).map(source =>
      copyProjection(source, downward),
    );
    return { name, projected: { ...pick(projected, 'defaultMode'), sources } };
  }
  if (startsEmpty(volume)) {
    // A held app asks for no huge pages, so it cannot mount any.
    const plain = hold && emptyDir?.medium?.startsWith('HugePages');
    return {
      name,
      emptyDir: plain ? {} : pick(emptyDir, 'medium', 'sizeLimit'),
    };
  }
  return pick(volume, 'name', 'configMap', 'secret', 'image');
}

function copyProjection(
  source: V1VolumeProjection,
  downward: DownwardValues,
): V1VolumeProjection {
  return source.downwardAPI
    ? { downwardAPI: { items: downward.files(source.downwardAPI.items) } }
    : pick(
        source,
        'configMap',
        'secret',
        'clusterTrustBundle',
        'serviceAccountToken',
        'podCertificate',
      );
}

/** Those of the app's mounts that a copy's shell gets, and whether each can be at its own path. */
export function sharedWithShell(
  { pod, spec, container, status }: Target,
  { hold, volumeAccess }: Terms,
): { mounts: V1VolumeMount[]; fitsInPlace(mount: V1VolumeMount): boolean } {
  const all = volumeAccess
    ? shareableMounts(copyMounts(pod, container, hold), spec.volumes)
    : [];
  const isOf = (kind: (volume: V1Volume) => boolean, { name }: V1VolumeMount) =>
    spec.volumes?.some(volume => volume.name === name && kind(volume));
  const hasRun = status?.containerID ?? status?.lastState?.terminated;
  return {
    // Nothing makes a mount point in an empty volume, and the shell loses nothing with it.
    mounts: all.filter(
      outer =>
        !(
          hold &&
          isOf(startsEmpty, outer) &&
          all.some(inner => isInside(inner, outer))
        ),
    ),
    // The shell has no environment in which to expand a subPathExpr. Shared storage has a mount point only if the original has made it.
    fitsInPlace: mount =>
      !mount.subPathExpr &&
      (Boolean(hasRun) ||
        !all.some(
          outer => isInside(mount, outer) && isOf(isSharedStorage, outer),
        )),
  };
}

export function copyShellMounts(target: Target, terms: Terms): V1VolumeMount[] {
  const { mounts, fitsInPlace } = sharedWithShell(target, terms);
  return shellMounts(mounts, fitsInPlace);
}

/** The original's volumes that a copy has. */
export function mountedVolumes(target: Target, terms: Terms): V1Volume[] {
  const { init, main } = lineupOf(target, terms);
  const mounts = [
    ...[...init, ...main].flatMap(container =>
      copyMounts(target.pod, container, terms.hold),
    ),
    ...copyShellMounts(target, terms),
  ];
  return (target.spec.volumes ?? []).filter(volume =>
    mounts.some(({ name }) => name === volume.name),
  );
}
