import type { V1RoleBinding } from '@kubernetes/client-node';
import type { Act } from '@tower/plugin-breakglass-common/internal';
import { rbacGroup } from '../identity';
import { installedName } from '../marks';
import { installedMetadata, type Manifest } from './installation';

/** What each kind of person may sign for. RBAC lets nobody create a Role with a right that they lack. */
export const signerActs = {
  owner: ['request', 'approve'],
  responder: ['request'],
  glass: ['break-glass'],
  admin: ['request', 'approve', 'break-glass'],
} satisfies Record<string, Act[]>;

type SignerKind = keyof typeof signerActs;

/** Groups, as the identity provider's tokens name them. This, and not the catalog, is how the cluster knows people. */
export interface Signers {
  /** By namespace. */
  owners: Record<string, string[]>;
  responders: string[];
  /** They break the glass only where they are owners too. */
  glass: string[];
  admins: string[];
}

export const signerRole = (kind: string) => `signer-${kind}`;

export function renderSigners(
  { owners, responders, glass, admins }: Signers,
  prefix: string,
): Manifest[] {
  const named = (groups: string[]) => groups.map(group => prefix + group);
  return [
    // In the order in which Helm goes through a map.
    ...Object.keys(owners)
      .sort()
      .map(namespace => bind('owner', named(owners[namespace]), namespace)),
    bind('responder', named(responders)),
    bind('glass', named(glass)),
    bind('admin', named(admins)),
  ].filter(({ subjects }) => subjects?.length);
}

function bind(
  kind: SignerKind,
  groups: string[],
  namespace?: string,
): Manifest & V1RoleBinding {
  const name = signerRole(kind);
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: namespace ? 'RoleBinding' : 'ClusterRoleBinding',
    metadata: installedMetadata(name, 'rights', namespace),
    roleRef: {
      apiGroup: rbacGroup,
      kind: 'ClusterRole',
      name: installedName(name),
    },
    subjects: groups.map(group => ({
      apiGroup: rbacGroup,
      kind: 'Group',
      name: group,
    })),
  };
}
