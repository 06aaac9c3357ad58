import type { V1RoleBinding } from '@kubernetes/client-node';
import type { Act } from '@tower/plugin-breakglass-common/internal';
import { installedName } from '../marks';
import { signerPrefix } from '../proof/attestation';
import { installedMetadata, type Manifest } from './installation';

/** What each kind of person may sign for. RBAC lets nobody create a Role with a right that they lack. */
export const signerActs = {
  owner: ['request', 'approve'],
  responder: ['request'],
  glass: ['break-glass'],
  admin: ['request', 'approve', 'break-glass'],
} satisfies Record<string, Act[]>;

type Standing = keyof typeof signerActs;

/** Groups, as the identity provider's tokens name them. This, and not the catalog, is how the cluster knows people. */
export interface Signers {
  owners: { namespace: string; group: string }[];
  responders: string[];
  /** They break the glass only where they are owners too. */
  glass: string[];
  admins: string[];
}

const rbac = 'rbac.authorization.k8s.io';

export const signerRole = (standing: string) => `signer-${standing}`;

export function renderSigners({
  owners,
  responders,
  glass,
  admins,
}: Signers): Manifest[] {
  const namespaces = new Set(owners.map(({ namespace }) => namespace));
  return [
    ...[...namespaces].map(namespace =>
      bind(
        'owner',
        owners
          .filter(owner => owner.namespace === namespace)
          .map(({ group }) => group),
        namespace,
      ),
    ),
    bind('responder', responders),
    bind('glass', glass),
    bind('admin', admins),
  ].filter(({ subjects }) => subjects?.length);
}

function bind(
  standing: Standing,
  groups: string[],
  namespace?: string,
): Manifest & V1RoleBinding {
  const name = signerRole(standing);
  return {
    apiVersion: `${rbac}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: installedMetadata(name, 'rights', namespace),
    roleRef: { apiGroup: rbac, kind: 'ClusterRole', name: installedName(name) },
    subjects: groups.map(group => ({
      apiGroup: rbac,
      kind: 'Group',
      name: signerPrefix + group,
    })),
  };
}
