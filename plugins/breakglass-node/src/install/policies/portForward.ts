import type { Installation } from '../installation';
import { allOf } from './cel';
import { isDebugName } from './conditions';
import { calledBy, requestsTo, type Policy } from './policy';

/** For a moment after a start, this refusal can also mean that the kubelet has yet to report the container. */
export const portForwardWording =
  'may port-forward only to a pod with a running debug container that has downloads or forwarding';

/** The request holds only its pod's name, not even the ports, so the rule is tried against each pod of the namespace. */
export function podPortForwardPolicy({ identity }: Installation): Policy {
  const isOpenAmong = (containers: string, statuses: string) =>
    `params.spec.?${containers}.orValue([]).exists(c, ${allOf(
      isDebugName('c.name'),
      'c.?args.orValue([]).exists(a, a in ["--downloads=true", "--forwarding=true"])',
      // A stopped ephemeral container stays in its pod for good.
      `!params.?status.?${statuses}.orValue([]).exists(s, s.name == c.name && !s.?state.?running.hasValue())`,
    )})`;
  return {
    name: 'pod-portforward',
    caller: calledBy(identity),
    requests: [requestsTo(['pods/portforward'], ['CONNECT'])],
    forEach: { apiVersion: 'v1', kind: 'Pod' },
    rules: [
      {
        message: `break-glass ${portForwardWording}`,
        expression: [
          'params.metadata.name != request.name',
          isOpenAmong('containers', 'containerStatuses'),
          isOpenAmong('ephemeralContainers', 'ephemeralContainerStatuses'),
        ].join(' ||\n'),
      },
    ],
  };
}
