import { modes } from '@tower/plugin-breakglass-common/internal';
import {
  attestationNamePattern,
  debugNamePattern,
  grantNamePattern,
  labels,
  product,
  ttlMinutesRange,
  userProbeSuffix,
} from '../../marks';
import { debugRoleName } from '../../session/grant';
import type { Installation } from '../installation';
import { allOf, label, literal } from './cel';

export function inAppNamespace({ keys }: Installation): string {
  return allOf(
    `${label('namespaceObject', keys.app)} != ""`,
    `${label('namespaceObject', keys.env)} != ""`,
  );
}

/** The same rules as `namespaceTier`. */
export function onGround({ keys, groundCluster }: Installation): string {
  const labelled = (key: string) =>
    `namespaceObject.metadata.?labels[?${literal(key)}]`;
  const lowered = `(${label('namespaceObject', keys.tier)} == "ground" ||\n ${label('namespaceObject', keys.ephemeralEnv)} == "true")`;
  return allOf(
    `${labelled(keys.tier)}.orValue("ground") == "ground"`,
    `!${labelled(keys.approval)}.hasValue()`,
    ...(groundCluster ? [] : [lowered]),
  );
}

export function isManaged(object: string): string {
  return `${label(object, labels.managedBy)} == ${literal(product)}`;
}

export function hasGrantName(object: string): string {
  return `${object}.metadata.name.matches(${literal(grantNamePattern)})`;
}

export function isDebugName(name: string): string {
  return `${name}.matches(${literal(debugNamePattern)})`;
}

/** A debug container's name, without the suffix of a user probe. Such a container is held to every rule of a shell, and nobody can attach to it. */
export function sessionNameOf(container: string): string {
  const name = `${container}.name`;
  return `(${name}.endsWith(${literal(userProbeSuffix)}) ? ${name}.substring(0, size(${name}) - ${userProbeSuffix.length}) : ${name})`;
}

export function bindsDebugRole(object: string): string {
  return allOf(
    `${object}.roleRef.kind == "ClusterRole"`,
    `${object}.roleRef.name in ${literal(modes.map(debugRoleName))}`,
  );
}

export function isGrant(object: string): string {
  return allOf(hasGrantName(object), isManaged(object), bindsDebugRole(object));
}

export function hasAttestationName(object: string): string {
  return `${object}.metadata.name.matches(${literal(attestationNamePattern)})`;
}

/** A person's Role, or its binding to the witness. */
export function isAttestation(object: string): string {
  return allOf(hasAttestationName(object), isManaged(object));
}

export function isCopy(object: string): string {
  return allOf(
    isDebugName(`${object}.metadata.name`),
    isManaged(object),
    `${label(object, labels.copy)} == "true"`,
  );
}

export const expiryWording = `the label ${labels.ttl}, from ${ttlMinutesRange.min}m to ${ttlMinutesRange.max}m`;

export function expiresInTime(object: string): string {
  const ttl = label(object, labels.ttl);
  return allOf(
    `${ttl}.matches("^[0-9]{2}m$")`,
    `duration(${ttl}) >= duration("${ttlMinutesRange.min}m")`,
    `duration(${ttl}) <= duration("${ttlMinutesRange.max}m")`,
  );
}
