// What there is to read in a pod, in words that name each source and do not differ between its replicas.
import type {
  V1Container,
  V1EnvVar,
  V1KeyToPath,
  V1Volume,
  V1VolumeProjection,
} from '@kubernetes/client-node';
import { readsApp, type Terms } from '@tower/plugin-breakglass-common/internal';
import { createHash } from 'node:crypto';
import { when } from './notices';
import { everyContainer, type Target } from './target';

type Reader = Pick<Terms, 'mode' | 'hold' | 'processAccess' | 'volumeAccess'>;

export function sourcesOf(target: Target, terms: Reader): string[] {
  const { spec } = target;
  const reachesEveryContainer =
    terms.mode === 'copy' ? !terms.hold : spec.shareProcessNamespace;
  const sources = [
    `service account ${spec.serviceAccountName ?? 'default'}`,
    ...when(spec.hostNetwork, "the node's network"),
    ...when(spec.shareProcessNamespace, 'a shared process namespace'),
    ...everyContainer(spec).flatMap(container =>
      [
        ...when(reachesEveryContainer, `the image ${container.image}`),
        ...when(
          terms.mode === 'copy' && !terms.hold,
          `the command ${hashOf([container.command, container.args])}`,
        ),
        ...when(
          readsApp(terms) && writesFor(target, container),
          `the files written by configuration ${configurationOf(container)}`,
        ),
        ...mountedSources(container, spec.volumes),
        ...variableSources(container, terms),
      ].map(source => `${source} in ${container.name}`),
    ),
  ];
  return [...new Set(sources)];
}

function hashOf(value: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(value))
    .digest('hex')
    .slice(0, 12);
}

/** As Vault's agent does, whose variables alone say which secrets it fetches. */
function writesFor({ container, spec }: Target, other: V1Container): boolean {
  const mounts = ({ volumeMounts = [] }: V1Container, volume: V1Volume) =>
    volumeMounts.some(({ name }) => name === volume.name);
  return (
    other !== container &&
    (spec.volumes ?? []).some(
      volume =>
        volume.emptyDir && mounts(container, volume) && mounts(other, volume),
    )
  );
}

function configurationOf({ image, command, args, env }: V1Container): string {
  return hashOf([image, command, args, env]);
}

function mountedSources(
  { volumeMounts = [] }: V1Container,
  volumes: V1Volume[] = [],
): string[] {
  return volumeMounts.flatMap(({ name, mountPath, subPath, subPathExpr }) => {
    const part = subPath ?? subPathExpr;
    return volumes
      .filter(volume => volume.name === name)
      .flatMap(contentsOf)
      .map(source => `${part ? `${part} of ` : ''}${source} at ${mountPath}`);
  });
}

function contentsOf({ name, ...source }: V1Volume): string[] {
  const { secret, configMap, projected, persistentVolumeClaim, hostPath } =
    source;
  if (secret) return keysOf(`Secret ${secret.secretName}`, secret.items);
  if (configMap) return keysOf(`ConfigMap ${configMap.name}`, configMap.items);
  if (projected) return (projected.sources ?? []).flatMap(projectedContentsOf);
  if (persistentVolumeClaim)
    return [`PersistentVolumeClaim ${persistentVolumeClaim.claimName}`];
  if (hostPath) return [`the node's ${hostPath.path}`];
  if (source.downwardAPI) return ["the pod's own fields"];
  return [source.emptyDir ? `emptyDir ${name}` : fingerprintOf(source)];
}

function projectedContentsOf(source: V1VolumeProjection): string[] {
  const { secret, configMap, serviceAccountToken: token } = source;
  if (secret) return keysOf(`Secret ${secret.name}`, secret.items);
  if (configMap) return keysOf(`ConfigMap ${configMap.name}`, configMap.items);
  if (token) return [`a token for ${token.audience || 'the cluster'}`];
  return [source.downwardAPI ? "the pod's own fields" : fingerprintOf(source)];
}

function keysOf(object: string, items: V1KeyToPath[] = []): string[] {
  return items.length > 0
    ? items.map(({ key }) => `key ${key} of ${object}`)
    : [object];
}

/** For any other kind of volume. Its settings are hashed, because a driver's may hold a password. */
function fingerprintOf(source: object): string {
  const [kind] = Object.entries(source).find(([, value]) => value) ?? [];
  return `${kind} volume ${hashOf(source)}`;
}

function variableSources(
  { env = [], envFrom = [] }: V1Container,
  terms: Reader,
): string[] {
  return [
    ...envFrom.map(({ secretRef, configMapRef }) =>
      secretRef
        ? `Secret ${secretRef.name} as variables`
        : `ConfigMap ${configMapRef?.name} as variables`,
    ),
    ...env.flatMap(variable => sourceOfVariable(variable, terms)),
  ];
}

function sourceOfVariable(
  { name, valueFrom: { secretKeyRef, configMapKeyRef } = {} }: V1EnvVar,
  { processAccess }: Reader,
): string[] {
  const reference = secretKeyRef ?? configMapKeyRef;
  if (!reference) return when(processAccess, `the variable ${name}`);
  const kind = secretKeyRef ? 'Secret' : 'ConfigMap';
  return [`key ${reference.key} of ${kind} ${reference.name} as ${name}`];
}
