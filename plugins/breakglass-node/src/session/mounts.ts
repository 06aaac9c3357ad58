import type { V1Volume, V1VolumeMount } from '@kubernetes/client-node';
import { posix } from 'node:path';
import { pick } from './fields';

export const appMountRoot = '/mnt/app';
export const wholeVolumeRoot = '/mnt/volumes';

export const tokenPath = '/var/run/secrets/kubernetes.io/serviceaccount';

export function holdsPodIdentity(volume: V1Volume): boolean {
  return (volume.projected?.sources ?? []).some(
    source => source.serviceAccountToken || source.podCertificate,
  );
}

/** Where Kubernetes mounts the token unasked. A Secret mounted there is a token too. */
export function isAtTokenPath(mount: V1VolumeMount): boolean {
  return posix.resolve('/', mount.mountPath) === tokenPath;
}

/** Those of the app's mounts that the shell may have. A read-only host path would still open the node's sockets. */
export function shareableMounts(
  mounts: V1VolumeMount[] = [],
  volumes: V1Volume[] = [],
): V1VolumeMount[] {
  const tokens = mounts.filter(isAtTokenPath).map(({ name }) => name);
  const shareable = volumes
    .filter(
      volume =>
        !holdsPodIdentity(volume) &&
        !volume.hostPath &&
        !tokens.includes(volume.name),
    )
    .map(({ name }) => name);
  return mounts.filter(({ name }) => shareable.includes(name));
}

function mountInPlace(mount: V1VolumeMount): V1VolumeMount {
  const mountPath = `${appMountRoot}${posix.resolve('/', mount.mountPath)}`;
  return { ...pick(mount, 'name', 'subPath'), mountPath, readOnly: true };
}

export function mountWhole({ name }: V1VolumeMount): V1VolumeMount {
  return { name, mountPath: `${wholeVolumeRoot}/${name}`, readOnly: true };
}

/** The shell's mounts: in place, or else the whole volume, once. */
export function shellMounts(
  mounts: V1VolumeMount[],
  fitsInPlace: (mount: V1VolumeMount) => boolean,
): V1VolumeMount[] {
  const placed = mounts.map(mount =>
    fitsInPlace(mount) ? mountInPlace(mount) : mountWhole(mount),
  );
  return [...new Map(placed.map(mount => [mount.mountPath, mount])).values()];
}
