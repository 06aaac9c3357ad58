import type {
  Act,
  ApprovalLevel,
  Session,
} from '@tower/plugin-breakglass-common/internal';
import { formatMoment } from '../display/time';

const vouchers: Record<ApprovalLevel, string> = {
  portal: 'Backstage vouches for',
  'step-up': 'the identity provider vouches for',
  cluster: 'the cluster itself checks',
};

const actionWords: Record<Act, string> = {
  request: 'to ask',
  approve: 'to approve',
  'break-glass': 'to break the glass',
};

/** The level of a session, and who has signed in for it. */
export function describeProof({
  approval,
  glassBroken,
  proofs = [],
}: Session): string | undefined {
  if (!approval) return undefined;
  return [
    `The ${approval} level: ${vouchers[approval]} who ${glassBroken ? 'breaks the glass' : 'approves'}.`,
    ...proofs.map(
      ({ act, person, signedInAt }) =>
        `${person} signed in ${actionWords[act]}, ${formatMoment(signedInAt)}.`,
    ),
  ].join('\n');
}
