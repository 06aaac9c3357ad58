import { X509CertificateGenerator } from '@peculiar/x509';
import { KeyObject, webcrypto } from 'node:crypto';
import { fingerprintOf } from './tls';

export interface ChannelKey {
  /** PKCS#8 PEM. Whoever holds it and can attach has the shell. */
  privateKey: string;
  /** PEM. It only carries the public key: its names and dates mean nothing. */
  certificate: string;
  /** The supervisor's `--key`. */
  fingerprint: string;
}

export async function createChannelKey(): Promise<ChannelKey> {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, [
    'sign',
    'verify',
  ]);
  const certificate = await X509CertificateGenerator.createSelfSigned(
    {
      name: 'CN=breakglass-backend',
      keys: keys as CryptoKeyPair,
      signingAlgorithm: algorithm,
    },
    webcrypto as Crypto,
  );
  return {
    privateKey: KeyObject.from(keys.privateKey)
      .export({ type: 'pkcs8', format: 'pem' })
      .toString(),
    certificate: certificate.toString('pem'),
    fingerprint: fingerprintOf(KeyObject.from(keys.publicKey)),
  };
}
