import type {
  V1ResourceAttributes,
  V1SubjectAccessReview,
} from '@kubernetes/client-node';
import type { Identity } from '@tower/plugin-breakglass-node/internal';
import type { Api, Caller } from './Api';

/** The groups that Kubernetes gives every service account. A user has none by name alone. */
export function accountGroupsOf(identity: Identity): string[] {
  return identity.kind === 'User'
    ? []
    : [
        'system:serviceaccounts',
        `system:serviceaccounts:${identity.namespace}`,
      ];
}

/** Asks the cluster's authorizer about somebody else. */
export async function isAllowed(
  api: Api,
  { username, groups }: Caller,
  resourceAttributes: V1ResourceAttributes,
): Promise<boolean> {
  const { status } = await api.create<V1SubjectAccessReview>(
    '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    { spec: { user: username, groups, resourceAttributes } },
  );
  return Boolean(status?.allowed);
}
