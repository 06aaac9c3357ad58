import {
  createHash,
  createPublicKey,
  generateKeyPairSync,
  sign,
  type KeyObject,
} from 'node:crypto';

export const newKeys = (namedCurve = 'P-256') =>
  generateKeyPairSync('ec', { namedCurve });
export const sha256 = (...parts: (Buffer | string)[]) =>
  parts
    .reduce((hash, part) => hash.update(part), createHash('sha256'))
    .digest();
const base64 = (data: Buffer | string) => Buffer.from(data).toString('base64');
const hashOf = (data: string) => ({
  algorithm: 'sha256',
  value: sha256(data).toString('hex'),
});

/** A transparency log with real signatures, in which each entry is the second of two leaves. */
export function newLog() {
  const { publicKey, privateKey } = newKeys();
  const der = publicKey.export({ format: 'der', type: 'spki' });
  const id = sha256(der);
  const logId = { keyId: base64(id) };
  const signed = (text: string) =>
    sign('sha256', Buffer.from(text), privateKey);

  function entry(kind: string, spec: object) {
    const body = JSON.stringify({ apiVersion: '0.0.1', kind, spec });
    const sibling = sha256('an earlier leaf');
    const root = sha256(Buffer.of(1), sibling, sha256(Buffer.of(0), body));
    const note = `log.invalid\n2\n${base64(root)}\n`;
    const seal = base64(Buffer.concat([id.subarray(0, 4), signed(note)]));
    const promise = {
      body: base64(body),
      integratedTime: 1_800_000_000,
      logID: id.toString('hex'),
      logIndex: 1,
    };
    return {
      logIndex: '1',
      logId,
      kindVersion: { kind, version: '0.0.1' },
      integratedTime: String(promise.integratedTime),
      canonicalizedBody: promise.body,
      inclusionPromise: {
        signedEntryTimestamp: base64(signed(JSON.stringify(promise))),
      },
      inclusionProof: {
        logIndex: '1',
        treeSize: '2',
        rootHash: base64(root),
        hashes: [base64(sibling)],
        checkpoint: { envelope: `${note}\n— log.invalid ${seal}\n` },
      },
    };
  }

  const bundleOf = (logged: ReturnType<typeof entry>, content: object) => ({
    mediaType: 'application/vnd.dev.sigstore.bundle.v0.3+json',
    verificationMaterial: { publicKey: { hint: 'key' }, tlogEntries: [logged] },
    ...content,
  });

  return {
    trustedRoot: {
      tlogs: [
        {
          baseUrl: 'https://log.invalid',
          logId,
          publicKey: {
            rawBytes: base64(der),
            keyDetails: 'PKIX_ECDSA_P256_SHA_256',
          },
        },
      ],
    },

    /** As `cosign sign-blob` does. `claimed` is what the bundle and the log say was signed. */
    signMessage(message: string, key: KeyObject, claimed = message) {
      const signature = base64(sign('sha256', Buffer.from(message), key));
      const messageDigest = {
        algorithm: 'SHA2_256',
        digest: base64(sha256(claimed)),
      };
      return bundleOf(
        entry('hashedrekord', {
          data: { hash: hashOf(claimed) },
          signature: {
            content: signature,
            publicKey: {
              content: base64(
                createPublicKey(key).export({ type: 'spki', format: 'pem' }),
              ),
            },
          },
        }),
        { messageSignature: { messageDigest, signature } },
      );
    },

    /** As `cosign sign` does. */
    signInToto(
      content: object,
      key: KeyObject,
      payloadType = 'application/vnd.in-toto+json',
    ) {
      const payload = JSON.stringify(content);
      const encoded = `DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} ${payload}`;
      const sig = base64(sign('sha256', Buffer.from(encoded), key));
      return bundleOf(
        entry('dsse', {
          payloadHash: hashOf(payload),
          signatures: [{ signature: sig }],
        }),
        {
          dsseEnvelope: {
            payloadType,
            payload: base64(payload),
            signatures: [{ sig }],
          },
        },
      );
    },
  };
}
