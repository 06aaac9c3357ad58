import type { V1PolicyRule } from '@kubernetes/client-node';

export interface Right {
  verb: string;
  group: string;
  /** With its subresource, as in `pods/exec`. */
  resource: string;
}

const rights = (verbs: string, resources: string, group = ''): Right[] =>
  verbs
    .split(' ')
    .flatMap(verb =>
      resources.split(' ').map(resource => ({ verb, group, resource })),
    );

/** Each would let break-glass see into a pod, or lift its own bounds, with no session. */
export const forbiddenAtRest: Right[] = [
  ...rights('get list watch create', 'secrets'),
  ...rights('get', 'pods/log'),
  ...rights('get create', 'pods/exec pods/attach pods/portforward nodes/proxy'),
  ...rights('create delete', 'pods'),
  ...rights('create', 'pods/eviction'),
  ...rights('patch update', 'pods pods/ephemeralcontainers namespaces'),
  ...rights('create', 'serviceaccounts/token'),
  ...rights('impersonate', 'users groups serviceaccounts'),
  ...rights('create patch', 'deployments daemonsets statefulsets', 'apps'),
  ...rights('create', 'jobs cronjobs', 'batch'),
  ...rights('create', 'clusterrolebindings', 'rbac.authorization.k8s.io'),
  ...rights('bind escalate', 'clusterroles', 'rbac.authorization.k8s.io'),
  ...rights(
    'patch update delete',
    'validatingadmissionpolicies validatingadmissionpolicybindings',
    'admissionregistration.k8s.io',
  ),
];

export const describeRight = ({ verb, resource }: Right) =>
  `${verb} ${resource}`;

/** A right to one named object counts too. */
export function allows(
  { verbs, apiGroups = [], resources = [] }: V1PolicyRule,
  { verb, group, resource }: Right,
): boolean {
  const covers = (list: string[], ...wanted: string[]) =>
    list.some(item => item === '*' || wanted.includes(item));
  return (
    covers(verbs, verb) &&
    covers(apiGroups, group) &&
    covers(resources, resource, resource.replace(/^.*\//, '*/'))
  );
}
