import {
  ifSignable,
  termsOf,
  type Act,
  type ApprovalLevel,
  type Proof,
  type SignedTerms,
  type Statement,
} from '@tower/plugin-breakglass-common/internal';
import {
  reasonHash,
  writeWorkload,
  type Attestation,
} from '@tower/plugin-breakglass-node/internal';
import { seconds } from '../clock';
import type { SessionRecord } from './record';

export function needsProof(level: ApprovalLevel = 'portal'): boolean {
  return level !== 'portal';
}

function signedTermsOf(session: SessionRecord): SignedTerms {
  const { lineage } = session;
  return {
    session: session.id,
    cluster: session.cluster,
    namespace: session.namespace,
    pod: session.askedPod ?? session.pod,
    container: session.container,
    workload: writeWorkload(lineage?.workload),
    revision: lineage?.revision,
    image: lineage && ifSignable('image', session.image),
    replaces: session.replaces,
    ...termsOf(session),
    requester: session.signer ?? '',
    reason: reasonHash(session.reason),
  };
}

/** What the next person must sign in for, while the session waits for anyone to. */
export function dueStatement(session: SessionRecord): Statement | undefined {
  const acts: Partial<Record<SessionRecord['state'], Act>> = {
    unproved: session.glassBroken ? 'break-glass' : 'request',
    requested: 'approve',
  };
  const act = acts[session.state];
  return act && needsProof(session.approval)
    ? { act, terms: signedTermsOf(session) }
    : undefined;
}

/** The proofs that the cluster holds too, which are none below the `cluster` level. */
export function attestationsOf(
  session: SessionRecord,
  proofs: Proof[] = session.proofs ?? [],
): Attestation[] {
  if (session.approval !== 'cluster') return [];
  return proofs.map(({ act, person, signedInAt }) => ({
    act,
    terms: signedTermsOf(session),
    person,
    signedInAt: Date.parse(signedInAt) / seconds,
  }));
}
