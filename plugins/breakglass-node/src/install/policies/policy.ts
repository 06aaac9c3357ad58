import type {
  V1LabelSelector,
  V1LabelSelectorRequirement,
  V1MatchCondition,
  V1NamedRuleWithOperations,
  V1ParamKind,
  V1ValidatingAdmissionPolicy,
  V1ValidatingAdmissionPolicyBinding,
} from '@kubernetes/client-node';
import { usernameOf, type Identity } from '../../identity';
import { installedName } from '../../marks';
import { installedMetadata, type Manifest } from '../installation';
import { literal } from './cel';

export interface Rule {
  message: string;
  expression: string;
}

export interface Policy {
  name: string;
  caller: V1MatchCondition;
  requests: V1NamedRuleWithOperations[];
  namespaces?: V1LabelSelector;
  /** The rules must hold with each object of this kind in the request's namespace as `params`. */
  forEach?: V1ParamKind;
  variables?: Record<string, string>;
  rules: Rule[];
  /** Elsewhere it only warns. */
  refusesOnlyIn?: V1LabelSelectorRequirement;
}

/** Matching by caller means that dropping a label evades nothing, and that a mistake stops nobody else. */
export function calledBy(identity: Identity): V1MatchCondition {
  return {
    name: 'caller',
    expression: `request.userInfo.username == ${literal(usernameOf(identity))}`,
  };
}

export function requestsTo(
  resources: string[],
  operations: string[],
  apiGroup = '',
): V1NamedRuleWithOperations {
  return { apiGroups: [apiGroup], apiVersions: ['v1'], operations, resources };
}

const apiVersion = 'admissionregistration.k8s.io/v1';

export function renderPolicy(policy: Policy): Manifest[] {
  const variables = Object.entries(policy.variables ?? {}).map(
    ([name, expression]) => ({ name, expression }),
  );
  const rendered: Manifest & V1ValidatingAdmissionPolicy = {
    apiVersion,
    kind: 'ValidatingAdmissionPolicy',
    metadata: installedMetadata(policy.name, 'policies'),
    spec: {
      failurePolicy: 'Fail',
      ...(policy.forEach && { paramKind: policy.forEach }),
      matchConstraints: {
        resourceRules: policy.requests,
        ...(policy.namespaces && { namespaceSelector: policy.namespaces }),
      },
      matchConditions: [policy.caller],
      ...(variables.length > 0 && { variables }),
      validations: policy.rules.map(rule => ({ ...rule, reason: 'Forbidden' })),
    },
  };
  return [rendered, ...renderBindings(policy)];
}

/** The warning holds everywhere, so that a step of a rollout changes one object, and no Start sees half of it. */
function renderBindings({
  name,
  forEach,
  refusesOnlyIn,
}: Policy): (Manifest & V1ValidatingAdmissionPolicyBinding)[] {
  const binding = (suffix: string, validationActions: string[], more = {}) => ({
    apiVersion,
    kind: 'ValidatingAdmissionPolicyBinding',
    metadata: installedMetadata(name + suffix, 'policies'),
    spec: {
      policyName: installedName(name),
      // Parameters are sought before the caller is looked at, so `Deny` would refuse other callers too.
      ...(forEach && {
        paramRef: { selector: {}, parameterNotFoundAction: 'Allow' },
      }),
      ...more,
      validationActions,
    },
  });
  if (!refusesOnlyIn) return [binding('', ['Deny'])];
  const namespaceSelector = { matchExpressions: [refusesOnlyIn] };
  return [
    binding('', ['Deny'], { matchResources: { namespaceSelector } }),
    binding('-warn', ['Warn', 'Audit']),
  ];
}
