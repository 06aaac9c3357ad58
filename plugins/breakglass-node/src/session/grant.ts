import type { V1RoleBinding } from '@kubernetes/client-node';
import type { Mode } from '@tower/plugin-breakglass-common/internal';
import { rbacGroup, subjectOf, type Identity } from '../identity';
import { annotations, grantName, installedName, sessionLabels } from '../marks';

export interface Grant {
  sessionId: string;
  namespace: string;
  mode: Mode;
  identity: Identity;
  requester: string;
  approver?: string;
  glassBroken?: boolean;
  /** At the `cluster` level. */
  warrant?: string;
  ttlMinutes: number;
}

export function debugRoleName(mode: Mode): string {
  return installedName(`debug-${mode}`);
}

export function buildGrant(grant: Grant): V1RoleBinding {
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: 'RoleBinding',
    metadata: {
      name: grantName(grant.sessionId),
      namespace: grant.namespace,
      labels: sessionLabels(grant.sessionId, grant.ttlMinutes),
      annotations: {
        [annotations.requester]: grant.requester,
        ...(grant.approver && { [annotations.approver]: grant.approver }),
        ...(grant.glassBroken && { [annotations.glassBroken]: 'true' }),
        ...(grant.warrant && { [annotations.warrant]: grant.warrant }),
      },
    },
    roleRef: {
      apiGroup: rbacGroup,
      kind: 'ClusterRole',
      name: debugRoleName(grant.mode),
    },
    subjects: [subjectOf(grant.identity)],
  };
}
