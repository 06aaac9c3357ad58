import type { V1LabelSelectorRequirement } from '@kubernetes/client-node';
import { usernameOf } from '../../identity';
import type { Installation } from '../installation';
import { allOf, literal } from './cel';
import { inAppNamespace, isDebugName, onGround } from './conditions';
import { calledBy, requestsTo, type Policy } from './policy';

/** Who may go round the portal on Flight. The backend is not told these. */
export interface NoExecOptions {
  operatorGroups: string[];
  /** Usernames, or `*` for every service account. */
  serviceAccounts: string[];
  warnOnly: boolean;
  /** Namespaces that do the opposite: they refuse while the rest only warn, or warn while the rest refuse. */
  exceptions: string[];
}

export const defaultNoExecOptions: NoExecOptions = {
  operatorGroups: ['system:masters', 'kubeadm:cluster-admins'],
  serviceAccounts: ['*'],
  warnOnly: false,
  exceptions: [],
};

export function onlyWarnsIn(
  { warnOnly, exceptions }: NoExecOptions,
  namespace: string,
): boolean {
  return warnOnly !== exceptions.includes(namespace);
}

/** Who may exec on Flight, in words that differ whenever the answer does. */
export function describeNoExec(options: NoExecOptions): string {
  const accounts = options.serviceAccounts.map(name =>
    name === '*' ? 'every service account' : name,
  );
  const exempt =
    [...options.operatorGroups, ...accounts].join(', ') || 'nobody';
  const places = [...new Set(options.exceptions)].sort().join(', ');
  if (!places) return options.warnOnly ? 'everyone, with a warning' : exempt;
  return options.warnOnly
    ? `everyone, with a warning (but in ${places} only to ${exempt})`
    : `${exempt} (and in ${places} to everyone, with a warning)`;
}

/** Every namespace has this label. */
function refusingNamespaces({
  warnOnly,
  exceptions,
}: NoExecOptions): V1LabelSelectorRequirement {
  const key = 'kubernetes.io/metadata.name';
  return exceptions.length > 0
    ? { key, operator: warnOnly ? 'In' : 'NotIn', values: exceptions }
    : { key, operator: warnOnly ? 'DoesNotExist' : 'Exists' };
}

/** As an operator group, either of these would exempt everybody. */
export const groupsOfEveryone = [
  'system:authenticated',
  'system:unauthenticated',
];

export function noExecPolicy(
  installation: Installation,
  options: NoExecOptions,
): Policy {
  const { identity, keys } = installation;
  return {
    name: 'no-exec',
    caller: {
      name: 'caller',
      expression: `request.userInfo.username != ${literal(usernameOf(identity))}`,
    },
    requests: [
      requestsTo(['pods/exec', 'pods/attach'], ['CONNECT']),
      requestsTo(['pods/ephemeralcontainers'], ['UPDATE']),
    ],
    // This policy alone sees other callers, so it is kept out of every namespace but the apps'.
    namespaces: {
      matchExpressions: [keys.app, keys.env].map(key => ({
        key,
        operator: 'Exists',
      })),
    },
    variables: {
      operatorGroups: literal(options.operatorGroups),
      serviceAccounts: literal(options.serviceAccounts),
      inAppNamespace: inAppNamespace(installation),
      onGround: onGround(installation),
      isOperator:
        'request.userInfo.?groups.orValue([]).exists(group, group in variables.operatorGroups)',
      isListedAccount: allOf(
        'request.userInfo.username.startsWith("system:serviceaccount:")',
        'variables.serviceAccounts.exists(name, name == "*" || name == request.userInfo.username)',
      ),
    },
    rules: [
      {
        message:
          "exec, attach and debug are closed on Flight: ask for a break-glass session from the component's page in Backstage",
        expression:
          '!variables.inAppNamespace || variables.onGround || variables.isOperator || variables.isListedAccount',
      },
    ],
    refusesOnlyIn: refusingNamespaces(options),
  };
}

/** A policy of its own, so that it still refuses while `no-exec` only warns. */
export function noExecPortalPolicy({ identity }: Installation): Policy {
  return {
    name: 'no-exec-portal',
    caller: calledBy(identity),
    requests: [requestsTo(['pods/exec', 'pods/attach'], ['CONNECT'])],
    rules: [
      {
        message: 'break-glass never execs',
        expression: 'request.subResource == "attach"',
      },
      {
        message: 'break-glass may attach only to a debug container',
        expression: isDebugName('object.?container.orValue("")'),
      },
    ],
  };
}
