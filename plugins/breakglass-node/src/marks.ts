import type { V1Pod } from '@kubernetes/client-node';

export const product = 'tower-breakglass';

/** The labels that break-glass writes. */
export const labels = {
  managedBy: 'app.kubernetes.io/managed-by',
  copy: 'hangar.io/breakglass-copy',
  session: 'hangar.io/breakglass-session',
  egress: 'hangar.io/breakglass-egress',
  ttl: 'cleanup.kyverno.io/ttl',
} as const;

/** The annotations that break-glass writes. */
export const annotations = {
  requester: 'hangar.io/breakglass-requester',
  approver: 'hangar.io/breakglass-approver',
  glassBroken: 'hangar.io/breakglass-glass-broken',
  warrant: 'hangar.io/breakglass-warrant',
  processAccess: 'hangar.io/breakglass-process-access',
  original: 'hangar.io/breakglass-original',
  workload: 'hangar.io/breakglass-workload',
  description: 'hangar.io/breakglass-description',
} as const;

/** The supervisor's argument that carries a debug container's warrant. */
export const warrantFlag = '--warrant=';

export const managed = { [labels.managedBy]: product };

/** The expiries that the policies admit. */
export const ttlMinutesRange = { min: 15, max: 75 } as const;

export const sessionIdPattern = '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}';

/** The name of a role, a policy or anything else that a cluster installs. */
export function installedName(name: string): string {
  return `${product}-${name}`;
}

export function grantName(sessionId: string): string {
  return `${product}-${sessionId}`;
}

/** The name of a session's debug container, and of its copy. */
export function debugName(sessionId: string): string {
  return `breakglass-${sessionId}`;
}

export const userProbeSuffix = '-user';

/** The name of the container that learns a live app's user. */
export function userProbeName(sessionId: string): string {
  return debugName(sessionId) + userProbeSuffix;
}

export const grantNamePattern = `^${grantName(sessionIdPattern)}$`;
export const attestationNamePattern = `^${grantName(sessionIdPattern)}-signed-[0-9a-f]{8}$`;
export const debugNamePattern = `^${debugName(sessionIdPattern)}$`;

export function sessionLabels(
  sessionId: string,
  ttlMinutes: number,
): Record<string, string> {
  return {
    ...managed,
    [labels.session]: sessionId,
    [labels.ttl]: `${ttlMinutes}m`,
  };
}

export function isCopy(pod: V1Pod): boolean {
  return pod.metadata?.labels?.[labels.copy] === 'true';
}

/** Kubernetes', OpenShift's or the reaper's, and so no app's unless it is labelled as one. */
export function isPlatformNamespace(name: string): boolean {
  return /^(kube-|openshift(-|$))/.test(name) || name === product;
}
