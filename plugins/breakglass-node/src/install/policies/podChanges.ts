import { annotations, sessionIdPattern } from '../../marks';
import type { Installation } from '../installation';
import { allOf, annotation, literal } from './cel';
import { isCopy, isDebugName } from './conditions';
import { calledBy, requestsTo, type Policy } from './policy';

export function podAnnotatePolicy({ identity }: Installation): Policy {
  const key = annotations.processAccess;
  const within = (some: string, others: string) =>
    `variables.${some}.all(key, key == ${literal(key)} ||\n  (key in variables.${others} && variables.${others}[key] == variables.${some}[key]))`;
  const unchanged = (field: string) =>
    `object.metadata.?${field} == oldObject.metadata.?${field}`;
  return {
    name: 'pod-annotate',
    caller: calledBy(identity),
    requests: [requestsTo(['pods'], ['UPDATE'])],
    variables: {
      before: 'oldObject.metadata.?annotations.orValue({})',
      after: 'object.metadata.?annotations.orValue({})',
    },
    rules: [
      {
        message: `break-glass may change nothing in a pod but the annotation ${key}`,
        expression: allOf(
          'object.spec == oldObject.spec',
          ...['labels', 'finalizers', 'ownerReferences', 'generateName'].map(
            unchanged,
          ),
          within('before', 'after'),
          within('after', 'before'),
        ),
      },
      {
        message: `the annotation ${key} must hold a session's id`,
        expression: `${annotation('object', key)}.matches(${literal(`^${sessionIdPattern}$`)})`,
      },
    ],
  };
}

export function podDeletePolicy({ identity }: Installation): Policy {
  return {
    name: 'pod-delete',
    caller: calledBy(identity),
    requests: [requestsTo(['pods'], ['DELETE'])],
    rules: [
      {
        message: 'break-glass may delete only a copy',
        expression: isCopy('oldObject'),
      },
    ],
  };
}

/** An Eviction holds only its pod's name, so the rule is tried against each pod of the namespace, as a parameter. */
export function podEvictPolicy({ identity }: Installation): Policy {
  return {
    name: 'pod-evict',
    caller: calledBy(identity),
    requests: [requestsTo(['pods/eviction'], ['CREATE'])],
    forEach: { apiVersion: 'v1', kind: 'Pod' },
    rules: [
      {
        message:
          'break-glass may evict only a pod that carries a debug container',
        expression: `params.metadata.name != request.name ||\nparams.spec.?ephemeralContainers.orValue([]).exists(c, ${isDebugName('c.name')})`,
      },
    ],
  };
}
