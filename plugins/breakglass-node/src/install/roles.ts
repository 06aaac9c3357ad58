import type {
  V1ClusterRole,
  V1ClusterRoleBinding,
  V1PolicyRule,
} from '@kubernetes/client-node';
import { acts, modes } from '@tower/plugin-breakglass-common/internal';
import { rbacGroup, subjectOf, type Identity } from '../identity';
import { installedName } from '../marks';
import { statementApi } from '../proof/attestation';
import { debugRoleName } from '../session/grant';
import {
  installedMetadata,
  type Installation,
  type Manifest,
} from './installation';
import { policiesOf } from './policies';
import { defaultNoExecOptions } from './policies/noExec';
import { renderPolicy } from './policies/policy';
import { reaperIdentity } from './reaper';
import { signerActs, signerRole } from './signers';

export interface Role {
  name: string;
  rules: V1PolicyRule[];
  /** Who has it at all times. A debug role is bound for a session only. */
  holder?: Identity;
}

export function may(
  verbs: string[],
  resources: string[],
  apiGroup = '',
  resourceNames?: string[],
): V1PolicyRule {
  return {
    apiGroups: [apiGroup],
    resources,
    verbs,
    ...(resourceNames && { resourceNames }),
  };
}

export function rolesOf(installation: Installation): Role[] {
  const { identity } = installation;
  const policies = new Set(
    policiesOf(installation, defaultNoExecOptions)
      .flatMap(renderPolicy)
      .map(({ metadata }) => metadata.name),
  );
  const standing = ['binder', 'reader', 'reaper'].map(installedName);
  const debugRoles = modes.map(debugRoleName);
  const attach = may(['get', 'create'], ['pods/attach', 'pods/portforward']);
  const logs = may(['get'], ['pods/log']);
  const mayState = (verbs: readonly string[]) =>
    may([...verbs], [statementApi.resource], statementApi.group);
  const signers = Object.entries(signerActs).map(([who, verbs]) => ({
    name: signerRole(who),
    rules: [may(['create'], ['roles'], rbacGroup), mayState(verbs)],
  }));
  return [
    {
      name: 'binder',
      holder: identity,
      rules: [
        may(['get', 'list', 'create', 'delete'], ['rolebindings'], rbacGroup),
        may(['bind'], ['clusterroles'], rbacGroup, debugRoles),
        // To bind a person's Role, RBAC asks for the rights in it. Break-glass cannot create one.
        mayState(acts),
        may(['delete'], ['roles'], rbacGroup),
      ],
    },
    {
      name: 'reader',
      holder: identity,
      rules: [
        may(['get', 'list', 'watch'], ['namespaces', 'pods', 'events']),
        may(['list'], ['limitranges']),
        // With the workloads, these are what could select a copy by a label of the original's.
        may(['list'], ['services', 'replicationcontrollers']),
        may(['list'], ['poddisruptionbudgets'], 'policy'),
        may(['get', 'list'], ['networkpolicies'], 'networking.k8s.io'),
        may(
          ['get', 'list'],
          ['replicasets', 'deployments', 'statefulsets', 'daemonsets'],
          'apps',
        ),
        may(['get', 'list'], ['jobs'], 'batch'),
        may(
          ['get'],
          ['validatingadmissionpolicies', 'validatingadmissionpolicybindings'],
          'admissionregistration.k8s.io',
          [...policies],
        ),
        may(['get'], ['clusterroles'], rbacGroup, [
          ...standing,
          ...debugRoles,
          ...signers.map(({ name }) => installedName(name)),
        ]),
        may(['get'], ['clusterrolebindings'], rbacGroup, standing),
        // To find any other binding of these roles.
        may(['list'], ['clusterrolebindings'], rbacGroup),
      ],
    },
    {
      name: 'debug-live',
      rules: [
        may(['get', 'list', 'patch'], ['pods']),
        may(['create'], ['pods/eviction']),
        may(['get', 'patch', 'update'], ['pods/ephemeralcontainers']),
        attach,
        logs,
      ],
    },
    {
      name: 'debug-copy',
      rules: [may(['get', 'list', 'create', 'delete'], ['pods']), attach, logs],
    },
    {
      name: 'reaper',
      holder: reaperIdentity,
      rules: [
        may(['list', 'delete'], ['pods']),
        may(['list', 'delete'], ['rolebindings', 'roles'], rbacGroup),
      ],
    },
    ...signers,
  ];
}

export function renderRole({ name, rules, holder }: Role): Manifest[] {
  const apiVersion = `${rbacGroup}/v1`;
  const metadata = installedMetadata(name, 'rights');
  const role: Manifest & V1ClusterRole = {
    apiVersion,
    kind: 'ClusterRole',
    metadata,
    rules,
  };
  if (!holder) return [role];

  const binding: Manifest & V1ClusterRoleBinding = {
    apiVersion,
    kind: 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup: rbacGroup, kind: 'ClusterRole', name: metadata.name },
    subjects: [subjectOf(holder)],
  };
  return [role, binding];
}
