// How a sign-in becomes something that an admission policy can ask about. The person's own token creates a Role that
// names their statement; the portal binds it to the witness; a policy asks the authorizer what the witness may do.
import type { V1Role, V1RoleBinding } from '@kubernetes/client-node';
import {
  writeTerms,
  type Act,
  type SignedTerms,
} from '@tower/plugin-breakglass-common/internal';
import { createHash } from 'node:crypto';
import { rbacGroup, subjectOf, type Identity } from '../identity';
import {
  grantName,
  installedName,
  product,
  sessionLabels,
  ttlMinutesRange,
} from '../marks';
import type { Signature } from './token';

/** No such API exists, so a right to it does nothing but answer a question. */
export const statementApi = {
  group: 'breakglass.hangar.io',
  resource: 'statements',
} as const;

/** Nor need this account exist. */
export const witness = {
  kind: 'ServiceAccount',
  namespace: product,
  name: installedName('witness'),
} satisfies Identity;

/** Before the name and each group of someone who has signed in for a statement. */
export function signerPrefixOf({ jwtPrefix = '' }: { jwtPrefix?: string }) {
  return `${jwtPrefix}breakglass-signer:`;
}

/** What the API server copies from the token to the caller. */
export const signerExtras = {
  statement: `${statementApi.group}/statement`,
  signedInAt: `${statementApi.group}/signed-in-at`,
} as const;

export interface Attestation extends Signature {
  act: Act;
  terms: SignedTerms;
}

/** Outlasts a request and its approval. */
const roleMinutes = 60;

const signatureText = ({ person, signedInAt }: Signature) =>
  `${person} ${signedInAt}`;

/** The name of the Role and of its binding. Two people who approve at once get different ones. */
export function attestationName(attestation: Attestation): string {
  const hash = createHash('sha256')
    .update(`${attestation.act} ${signatureText(attestation)}`)
    .digest('hex');
  return `${grantName(attestation.terms.session)}-signed-${hash.slice(0, 8)}`;
}

function metadataOf(attestation: Attestation, ttlMinutes: number) {
  const { namespace, session } = attestation.terms;
  return {
    name: attestationName(attestation),
    namespace,
    labels: sessionLabels(session, ttlMinutes),
  };
}

export function buildAttestation(attestation: Attestation): V1Role {
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: 'Role',
    metadata: metadataOf(attestation, roleMinutes),
    rules: [
      {
        apiGroups: [statementApi.group],
        resources: [statementApi.resource],
        verbs: [attestation.act],
        resourceNames: [
          `${writeTerms(attestation.terms)} ${signatureText(attestation)}`,
        ],
      },
    ],
  };
}

/** It is needed only until the debug container exists. */
export function buildWitnessBinding(attestation: Attestation): V1RoleBinding {
  const metadata = metadataOf(attestation, ttlMinutesRange.min);
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: 'RoleBinding',
    metadata,
    roleRef: { apiGroup: rbacGroup, kind: 'Role', name: metadata.name },
    subjects: [subjectOf(witness)],
  };
}

/**
 * What the portal claims, on the grant and on the debug container, for the policies to check: the terms, the
 * requester's signature and, unless the glass is broken, the approver's.
 */
export function warrantOf(terms: SignedTerms, signatures: Signature[]): string {
  return [writeTerms(terms), ...signatures.map(signatureText)].join(' ');
}
