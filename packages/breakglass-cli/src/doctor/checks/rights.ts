import type {
  RbacV1Subject,
  V1Role,
  V1RoleBinding,
} from '@kubernetes/client-node';
import { modes } from '@tower/plugin-breakglass-common/internal';
import {
  grantName,
  installedName,
  labels,
  ttlMinutesRange,
} from '@tower/plugin-breakglass-node/internal';
import { isAllowed } from '../../cluster/access';
import { rbacApi, type Api, type Caller } from '../../cluster/Api';
import { fail, ok, withItems, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { allows, describeRight, forbiddenAtRest } from './forbiddenRights';
import { reaperPatienceMs } from './installed';

/** A ClusterRoleBinding is one with no namespace. */
type Binding = V1RoleBinding;

export async function checkRights(checked: CheckedCluster): Promise<Finding[]> {
  const { api } = checked;
  const caller = await checked.identity();
  const bindings = [
    ...(await api.list<Binding>(`${rbacApi}/clusterrolebindings`)),
    ...(await api.list<Binding>(`${rbacApi}/rolebindings`)),
  ];
  const names = (binding: Binding) =>
    binding.subjects?.some(
      subject => usernameIn(subject, binding) === caller.username,
    );

  const own = bindings.filter(names);
  const grants = own.filter(isGrant);
  const overdue = grants.filter(isOverdue).map(titleOf);
  const extra = own
    .filter(binding => !isGrant(binding) && !isStanding(binding))
    .map(titleOf);
  for (const binding of bindings.filter(other => !names(other)))
    extra.push(...(await throughGroup(api, binding, caller)));
  const allowed = await allowedEverywhere(api, caller);

  const findings = withItems([
    fail(
      `${caller.username} has bindings beyond its own.`,
      'Delete them, or take the identity or its group out of their subjects.',
      extra,
    ),
    fail(
      'With no session, break-glass may do this in every namespace.',
      'Remove the binding, group or cloud role that allows it.',
      allowed,
    ),
    fail(
      'Grants have outlived their expiry.',
      'Delete them, and see why the reaper did not.',
      overdue,
    ),
  ]);
  if (findings.length > 0) return findings;
  return [
    ok(
      `Break-glass has no binding beyond its own, and none of ${forbiddenAtRest.length} dangerous rights. Open grants: ${grants.length}.`,
    ),
  ];
}

function usernameIn(
  { kind, name, namespace }: RbacV1Subject,
  binding: Binding,
): string | undefined {
  if (kind === 'ServiceAccount')
    return `system:serviceaccount:${namespace ?? binding.metadata?.namespace}:${name}`;
  return kind === 'User' ? name : undefined;
}

function titleOf({ metadata, roleRef }: Binding): string {
  const binding = metadata?.namespace
    ? `RoleBinding ${metadata.namespace}/${metadata.name}`
    : `ClusterRoleBinding ${metadata?.name}`;
  return `${binding}, to ${roleRef.kind} ${roleRef.name}`;
}

function isStanding({ metadata, roleRef }: Binding): boolean {
  return (
    !metadata?.namespace &&
    metadata?.name === roleRef.name &&
    ['binder', 'reader'].map(installedName).includes(roleRef.name)
  );
}

/** NaN when it has no expiry. */
function minutesOf({ metadata }: Binding): number {
  const [, count, unit] =
    /^(\d+)([sm])$/.exec(metadata?.labels?.[labels.ttl] ?? '') ?? [];
  return Number(count) / (unit === 's' ? 60 : 1);
}

function isGrant(binding: Binding): boolean {
  const { metadata, roleRef } = binding;
  return (
    Boolean(metadata?.namespace && metadata.name?.startsWith(grantName(''))) &&
    roleRef.kind === 'ClusterRole' &&
    modes.some(mode => roleRef.name === installedName(`debug-${mode}`)) &&
    minutesOf(binding) <= ttlMinutesRange.max
  );
}

function isOverdue(grant: Binding): boolean {
  const created = new Date(grant.metadata?.creationTimestamp ?? 0).getTime();
  return Date.now() > created + minutesOf(grant) * 60_000 + reaperPatienceMs;
}

/** Every cluster gives harmless rights to groups such as system:authenticated, so these are judged by their rules. */
async function throughGroup(
  api: Api,
  binding: Binding,
  { groups }: Caller,
): Promise<string[]> {
  const group = binding.subjects?.find(
    ({ kind, name }) => kind === 'Group' && groups.includes(name),
  );
  if (!group) return [];
  const { kind, name } = binding.roleRef;
  const roles =
    kind === 'Role'
      ? `namespaces/${binding.metadata?.namespace}/roles`
      : 'clusterroles';
  const role = await api.find<V1Role>(
    `${rbacApi}/${roles}/${encodeURIComponent(name)}`,
  );
  const right = forbiddenAtRest.find(forbidden =>
    role?.rules?.some(rule => allows(rule, forbidden)),
  );
  return right
    ? [
        `${titleOf(binding)}, lets its group ${group.name} ${describeRight(right)}`,
      ]
    : [];
}

/** Asks the authorizer, which also knows what no binding shows: system:masters, and a cloud's own roles. */
async function allowedEverywhere(api: Api, caller: Caller): Promise<string[]> {
  const allowed: string[] = [];
  for (const right of forbiddenAtRest) {
    const [resource, subresource] = right.resource.split('/');
    if (await isAllowed(api, caller, { ...right, resource, subresource }))
      allowed.push(describeRight(right));
  }
  return allowed;
}
