import type { Bundle } from '@sigstore/bundle';
import { HashAlgorithm, type TrustedRoot } from '@sigstore/protobuf-specs';
import {
  toSignedEntity,
  toTrustMaterial,
  Verifier,
  type SignedEntity,
} from '@sigstore/verify';
import type { KeyObject } from 'node:crypto';
import { digestSignature } from './digestSignature';
import { assertIdentity, type CertificateIdentity } from './identity';
import { subjectsOf } from './inToto';

export type ExpectedSigner = { key: KeyObject } | CertificateIdentity;

/** Throws, with the reason, unless the signer signed this SHA-256 digest (hex) and a trusted log holds the signature. */
export function verifyBundle(
  bundle: Bundle,
  digest: string,
  signer: ExpectedSigner,
  root: TrustedRoot,
): void {
  assertSigns(bundle, digest);
  assertLogged(bundle);
  const entity = entityOf(bundle, digest);
  if ('key' in signer) verifyByKey(entity, signer.key, root);
  else verifyByCertificate(entity, signer, root);
}

function signedDigests({ content }: Bundle): string[] {
  if (content.$case === 'dsseEnvelope') return subjectsOf(content.dsseEnvelope);
  const { algorithm, digest } = content.messageSignature.messageDigest;
  return algorithm === HashAlgorithm.SHA2_256 ? [digest.toString('hex')] : [];
}

function assertSigns(bundle: Bundle, digest: string): void {
  const signed = signedDigests(bundle);
  if (signed.includes(digest)) return;
  const others = signed.map(hex => JSON.stringify(`sha256:${hex}`));
  throw new Error(`it is for ${others.join(', ') || 'no SHA-256 digest'}`);
}

/** The library asks for a proof only of a bundle that calls itself v0.2 or later, and that label is not signed. */
function assertLogged({ verificationMaterial: { tlogEntries } }: Bundle): void {
  if (
    tlogEntries.length === 0 ||
    !tlogEntries.every(entry => entry.inclusionProof?.checkpoint)
  ) {
    throw new Error('it has no proof of inclusion in a transparency log');
  }
}

function entityOf(bundle: Bundle, digest: string): SignedEntity {
  const entity = toSignedEntity(bundle);
  if (bundle.content.$case === 'dsseEnvelope') return entity;
  const { signature } = bundle.content.messageSignature;
  return {
    ...entity,
    signature: digestSignature(signature, Buffer.from(digest, 'hex')),
  };
}

function verifyByKey(
  entity: SignedEntity,
  publicKey: KeyObject,
  root: TrustedRoot,
): void {
  const trust = toTrustMaterial(root, () => ({
    publicKey,
    validFor: () => true,
  }));
  // Left in, the bundle's own certificate would be used instead of the key, and anybody can get one.
  new Verifier(trust).verify({
    ...entity,
    key: { $case: 'public-key', hint: '' },
  });
}

function verifyByCertificate(
  entity: SignedEntity,
  expected: CertificateIdentity,
  root: TrustedRoot,
): void {
  if (entity.key.$case !== 'certificate') {
    throw new Error('it was signed with a bare key, and so has no identity');
  }
  assertIdentity(new Verifier(toTrustMaterial(root)).verify(entity), expected);
}
