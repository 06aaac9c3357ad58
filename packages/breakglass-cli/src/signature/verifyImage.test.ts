import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { newKeys, newLog, sha256 } from './__fixtures__/signing';
import { verifyImage } from './verifyImage';

const directory = mkdtempSync(join(tmpdir(), 'signature-'));
afterAll(() => rmSync(directory, { recursive: true }));

function file(content: object | string) {
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const path = join(directory, sha256(text).toString('hex'));
  writeFileSync(path, text);
  return path;
}

const pemOf = ({ publicKey }: ReturnType<typeof newKeys>) =>
  file(publicKey.export({ format: 'pem', type: 'spki' }).toString());
const hex = (text: string) => sha256(text).toString('hex');

const log = newLog();
const keys = newKeys();
const image = `registry.example/debug@sha256:${hex('manifest')}`;
const trust = { key: pemOf(keys), trustedRoot: file(log.trustedRoot) };
const verifying =
  (bundle: object, flags = {}) =>
  () =>
    verifyImage(image, { ...trust, bundle: file(bundle), ...flags });

// The shape that cosign 3.0.4 writes for an image.
const payloadOf = (manifest: string) => ({
  _type: 'https://in-toto.io/Statement/v1',
  subject: [{ digest: { sha256: hex(manifest) }, annotations: {} }],
  predicateType: 'https://sigstore.dev/cosign/sign/v1',
});

describe.each([
  [
    'a message signature',
    (text: string) => log.signMessage(text, keys.privateKey),
  ],
  [
    'a signed statement',
    (text: string) => log.signInToto(payloadOf(text), keys.privateKey),
  ],
])('%s', (_, signed) => {
  it('passes for the pinned digest', () => {
    expect(verifying(signed('manifest'))).not.toThrow();
  });

  it('is refused for another digest, which the error names', () => {
    expect(verifying(signed('other'))).toThrow(
      `it is for "sha256:${hex('other')}"`,
    );
  });

  it('is refused under another key', () => {
    expect(verifying(signed('manifest'), { key: pemOf(newKeys()) })).toThrow(
      'signature verification failed',
    );
  });

  it('is refused when its log is not in the trusted root', () => {
    const trustedRoot = file(newLog().trustedRoot);
    expect(verifying(signed('manifest'), { trustedRoot })).toThrow(
      'inclusion promise could not be verified',
    );
  });

  it('is refused when relabelled v0.1 and stripped of its inclusion proof', () => {
    const bundle = signed('manifest');
    bundle.mediaType = 'application/vnd.dev.sigstore.bundle+json;version=0.1';
    Reflect.deleteProperty(
      bundle.verificationMaterial.tlogEntries[0],
      'inclusionProof',
    );
    expect(verifying(bundle)).toThrow('no proof of inclusion');
  });

  it('is refused with no log entry', () => {
    const bundle = signed('manifest');
    bundle.verificationMaterial.tlogEntries = [];
    expect(verifying(bundle)).toThrow('no proof of inclusion');
  });

  it('is refused when nothing trusted says when it was signed', () => {
    const bundle = signed('manifest');
    Reflect.deleteProperty(
      bundle.verificationMaterial.tlogEntries[0],
      'inclusionPromise',
    );
    expect(verifying(bundle)).toThrow('expected 1 timestamps, got 0');
  });

  it('is refused when its proof does not lead to the checkpoint', () => {
    const bundle = signed('manifest');
    bundle.verificationMaterial.tlogEntries[0].inclusionProof.hashes = [
      sha256('wrong').toString('base64'),
    ];
    expect(verifying(bundle)).toThrow('root hash does not match');
  });

  it("is refused with another signature's log entry", () => {
    const { verificationMaterial } = signed('other');
    expect(verifying({ ...signed('manifest'), verificationMaterial })).toThrow(
      'signature mismatch',
    );
  });

  it('is refused when an identity is expected of a bare key', () => {
    const flags = {
      key: undefined,
      certificateIdentity: 'ci',
      certificateOidcIssuer: 'https://issuer.example',
    };
    expect(verifying(signed('manifest'), flags)).toThrow('has no identity');
  });
});

it('refuses a signature of other bytes that only claims the digest', () => {
  expect(
    verifying(log.signMessage('other', keys.privateKey, 'manifest')),
  ).toThrow('signature verification failed');
});

it('says which keys a message signature can have', () => {
  const other = newKeys('P-384');
  expect(
    verifying(log.signMessage('manifest', other.privateKey), {
      key: pemOf(other),
    }),
  ).toThrow('only with an ECDSA P-256 key');
});

it.each([
  [
    'an attestation about the image',
    { ...payloadOf('manifest'), predicateType: 'https://spdx.dev/Document' },
    undefined,
    'not a signature',
  ],
  [
    'a payload of another type',
    payloadOf('manifest'),
    'text/plain',
    'has the type "text/plain"',
  ],
  [
    'a payload that is no statement',
    { subject: 'x' },
    undefined,
    'not an in-toto statement',
  ],
])('refuses %s from the right signer', (_, payload, type, message) => {
  expect(verifying(log.signInToto(payload, keys.privateKey, type))).toThrow(
    message,
  );
});

describe('the flags', () => {
  const bundle = log.signMessage('manifest', keys.privateKey);

  it('are optional as a whole', () => {
    expect(() => verifyImage(image, {})).not.toThrow();
  });

  it.each([
    [{ key: trust.key }, '--key verifies nothing without'],
    [{ bundle: '' }, '--bundle verifies nothing without'],
  ])('never skip the check silently: %j', (flags, message) => {
    expect(() => verifyImage(image, flags)).toThrow(message);
  });

  it.each([
    ['no signer', { key: undefined }, 'needs either --key'],
    ['two signers', { certificateIdentity: 'ci' }, 'needs either --key'],
    [
      'an identity with no issuer',
      { key: undefined, certificateIdentity: 'ci' },
      'needs either --key',
    ],
    ['no trusted root', { trustedRoot: undefined }, 'needs --trusted-root'],
    ['a key that is none', { key: file('text') }, 'as a public key'],
    [
      'a bundle that is not JSON',
      { bundle: file('secret') },
      'as a Sigstore bundle: not JSON.',
    ],
    ['a bundle that is empty', { bundle: file({}) }, 'as a Sigstore bundle'],
  ])('are refused with %s', (_, flags, message) => {
    expect(verifying(bundle, flags)).toThrow(message);
  });
});
