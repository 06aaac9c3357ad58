import {
  manifestFile,
  messageOf,
  proofSchema,
  readStoredStatement,
  termFields,
  termsInManifest,
  writeStatement,
  type Act,
  type Manifest,
  type Proof,
  type SignedTerms,
} from '@tower/plugin-breakglass-common/internal';
import {
  checkToken,
  proofClocks,
  reasonHash,
  type PinnedProvider,
} from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';
import type { Finding } from './finding';

/** That the provider, and not only the portal, vouches for the people of a session above the `portal` level. */
export async function verifySignIns(
  manifest: Manifest,
  provider?: PinnedProvider,
): Promise<Finding[]> {
  const { approval } = manifest;
  if (!approval || approval.level === 'portal') return [];
  const finding = (status: Finding['status'], message: string): Finding[] => [
    { file: manifestFile, name: 'sign-ins', status, message },
  ];
  try {
    const proofs = proofsOf(approval);
    const terms = termsSignedIn(proofs[0], manifest);
    if (!provider)
      return finding(
        'absent',
        `The manifest claims the ${approval.level} level, and no identity provider is pinned. Give --provider.`,
      );
    const said: string[] = [];
    for (const proof of proofs)
      said.push(await checkProof(proof, terms, provider, manifest));
    return finding(
      'passed',
      `${provider.issuer} vouches, with a second factor and for these terms, that ${said.join(', and ')}.`,
    );
  } catch (error) {
    return finding('failed', messageOf(error));
  }
}

function proofsOf({
  level,
  glassBroken,
  proofs,
}: NonNullable<Manifest['approval']>): Proof[] {
  const needed: Act[] = glassBroken ? ['break-glass'] : ['request', 'approve'];
  const found = z.array(proofSchema).safeParse(proofs).data ?? [];
  if (found.map(({ act }) => act).join() === needed.join()) return found;
  throw new Error(
    `It claims the ${level} level, but does not hold the sign-ins for that: ${needed.join(' and ')}.`,
  );
}

function termsSignedIn({ statement }: Proof, manifest: Manifest): SignedTerms {
  const signed = readStoredStatement(statement)?.terms;
  if (!signed) throw new Error('Its first sign-in is for no statement.');
  const stated = {
    ...manifest.target,
    ...termsInManifest(manifest),
    session: manifest.sessionId,
    // Another pod counts only where a workload was signed for, in which to find it.
    pod: (signed.workload && manifest.target.askedPod) || manifest.target.pod,
    // A statement of 0.1.0 has none.
    image: signed.image && manifest.target.image,
    replaces: manifest.replaces,
    reason: reasonHash(manifest.reason),
    // The manifest has the catalog's name, and only the portal links the two.
    requester: signed.requester,
    // The requester may turn it off at the end.
    restart: manifest.terms.restart || signed.restart,
  };
  const differing = termFields.filter(
    field => `${stated[field]}` !== `${signed[field]}`,
  );
  if (differing.length === 0) return signed;
  throw new Error(
    `The session differs from what was signed for in: ${differing.join(', ')}.`,
  );
}

const actionWords: Record<Act, string> = {
  request: 'asked',
  approve: 'approved',
  'break-glass': 'broke the glass',
};

async function checkProof(
  proof: Proof,
  terms: SignedTerms,
  provider: PinnedProvider,
  { times }: Manifest,
): Promise<string> {
  const { act } = proof;
  const { isVersion1 } = readStoredStatement(proof.statement) ?? {};
  const statement = { act, terms, isVersion1 };
  const { person, signedInAt } = await checkToken(proof.token, {
    provider,
    keys: provider.keys,
    statement,
    at: new Date(proof.acceptedAt),
  });
  if (
    person !== proof.person ||
    Date.parse(proof.signedInAt) !== signedInAt * 1000 ||
    proof.statement !== writeStatement(statement)
  )
    throw new Error(
      `What it says of ${person}'s sign-in is not what the token says.`,
    );

  const { approval, request, freshness, skew } = proofClocks;
  const patience = approval + (act === 'request' ? request + freshness : 0);
  const waited = Date.parse(times.started) / 1000 - signedInAt;
  if (waited < -skew || waited > patience + skew)
    throw new Error(
      `The session did not start within ${patience / 60} minutes after ${person}'s sign-in.`,
    );
  return `${person} ${actionWords[act]} at ${proof.signedInAt}`;
}
