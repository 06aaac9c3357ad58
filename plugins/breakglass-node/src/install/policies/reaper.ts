import { rbacGroup } from '../../identity';
import { labels } from '../../marks';
import { reaperIdentity, scheduledRunPattern } from '../reaper';
import { allOf, label, literal } from './cel';
import { isAttestation, isCopy, isGrant } from './conditions';
import { calledBy, requestsTo, type Policy } from './policy';

/**
 * Admission has no clock on a deletion. But a CronJob names each run after the minute it was due,
 * and the API server vouches for the name of the pod whose token is used.
 */
export function reaperPolicy(): Policy {
  const ttl = label('oldObject', labels.ttl);
  return {
    name: 'reaper',
    caller: calledBy(reaperIdentity),
    requests: [
      requestsTo(['pods'], ['DELETE']),
      requestsTo(['rolebindings', 'roles'], ['DELETE'], rbacGroup),
    ],
    variables: {
      pod: 'request.userInfo.?extra[?"authentication.kubernetes.io/pod-name"].orValue([""])[0]',
      scheduled: `variables.pod.matches(${literal(scheduledRunPattern)})`,
      due: 'timestamp(int(variables.pod.find("[0-9]+")) * 60)',
    },
    rules: [
      {
        message:
          'the reaper may delete only grants and copies, and attestations',
        expression: `request.resource.resource == "pods" ? (\n${isCopy('oldObject')}\n) : (\n${isAttestation('oldObject')}\n) || (\n${allOf('request.resource.resource == "rolebindings"', isGrant('dyn(oldObject)'))})`,
      },
      {
        message: "the reaper must use its own pod's token",
        expression: 'variables.pod != ""',
      },
      {
        message: 'the reaper may delete only what has expired',
        expression: `!variables.scheduled || (\n${allOf(
          `${ttl}.matches("^[0-9]+[smh]$")`,
          `timestamp(oldObject.metadata.creationTimestamp) + duration(${ttl}) <= variables.due`,
        )})`,
      },
    ],
  };
}
