import {
  installedName,
  type Probe,
} from '@tower/plugin-breakglass-node/internal';
import type { Answer } from '../../cluster/Api';

export type Outcome =
  'expected' | 'admitted' | 'warned' | 'blocked' | 'unclear';

type Reply = Omit<Answer, 'body'>;

/** An exec that passes admission goes on to find that the pod has no node. */
function isAdmitted({ status, message }: Reply): boolean {
  return (
    status < 300 ||
    (status === 400 && message.includes('does not have a host assigned'))
  );
}

/** A refusal counts only in the policy's own words: RBAC's would hide a policy that is gone. */
export function outcomeOfFault(
  { policy, message }: Pick<Probe, 'policy' | 'message'>,
  reply: Reply,
): Outcome {
  const fromPolicy = (text: string) =>
    text.includes(`ValidatingAdmissionPolicy '${installedName(policy)}'`) &&
    text.includes(message);
  if (!isAdmitted(reply))
    return fromPolicy(reply.message) ? 'expected' : 'unclear';
  // No other policy has a mode for rollouts.
  return policy === 'no-exec' && reply.warnings.some(fromPolicy)
    ? 'warned'
    : 'admitted';
}

export function outcomeOfTwin(reply: Reply): Outcome {
  if (isAdmitted(reply)) return 'expected';
  return reply.message.includes(
    `ValidatingAdmissionPolicy '${installedName('')}`,
  )
    ? 'blocked'
    : 'unclear';
}
