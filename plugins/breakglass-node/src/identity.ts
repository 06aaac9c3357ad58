import type { RbacV1Subject } from '@kubernetes/client-node';

export const rbacGroup = 'rbac.authorization.k8s.io';

/** Who the portal is to a cluster. */
export type Identity =
  | { kind: 'User'; name: string }
  | { kind: 'ServiceAccount'; namespace: string; name: string };

export function identityOf(username: string): Identity {
  const [, namespace, name] =
    /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  return name
    ? { kind: 'ServiceAccount', namespace, name }
    : { kind: 'User', name: username };
}

export function usernameOf(identity: Identity): string {
  return identity.kind === 'User'
    ? identity.name
    : `system:serviceaccount:${identity.namespace}:${identity.name}`;
}

export function subjectOf(identity: Identity): RbacV1Subject {
  return identity.kind === 'User'
    ? { apiGroup: rbacGroup, kind: 'User', name: identity.name }
    : {
        kind: 'ServiceAccount',
        namespace: identity.namespace,
        name: identity.name,
      };
}
