import type {
  V1LabelSelector,
  V1MatchCondition,
  V1NamedRuleWithOperations,
  V1ParamKind,
  V1ValidatingAdmissionPolicy,
  V1ValidatingAdmissionPolicyBinding,
} from '@kubernetes/client-node';
import { usernameOf, type Identity } from '../../identity';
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
  warnOnly?: boolean;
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

export function renderPolicy(
  policy: Policy,
): [
  Manifest & V1ValidatingAdmissionPolicy,
  Manifest & V1ValidatingAdmissionPolicyBinding,
] {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = installedMetadata(policy.name, 'policies');
  const variables = Object.entries(policy.variables ?? {}).map(
    ([name, expression]) => ({ name, expression }),
  );
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: {
        failurePolicy: 'Fail',
        ...(policy.forEach && { paramKind: policy.forEach }),
        matchConstraints: {
          resourceRules: policy.requests,
          ...(policy.namespaces && { namespaceSelector: policy.namespaces }),
        },
        matchConditions: [policy.caller],
        ...(variables.length > 0 && { variables }),
        validations: policy.rules.map(rule => ({
          ...rule,
          reason: 'Forbidden',
        })),
      },
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: {
        policyName: metadata.name,
        // Parameters are sought before the caller is looked at, so `Deny` would refuse other callers too.
        ...(policy.forEach && {
          paramRef: { selector: {}, parameterNotFoundAction: 'Allow' },
        }),
        validationActions: policy.warnOnly ? ['Warn', 'Audit'] : ['Deny'],
      },
    },
  ];
}
