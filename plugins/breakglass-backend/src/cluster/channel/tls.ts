import { createHash, type KeyObject } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { connect, type TLSSocket } from 'node:tls';

/** No authority vouches for a supervisor. `checkSupervisor` must come before anything is sent or read. */
export function secure(
  transport: Duplex,
  key: { privateKey: string; certificate: string },
): TLSSocket {
  return connect({
    socket: transport,
    key: key.privateKey,
    cert: key.certificate,
    minVersion: 'TLSv1.3',
    ca: [],
    rejectUnauthorized: false,
  });
}

/** Answers its key's fingerprint. Only a session's first connection expects none. */
export function checkSupervisor(socket: TLSSocket, expected?: string): string {
  const certificate = socket.getPeerX509Certificate();
  if (!certificate) throw new Error('The supervisor showed no key.');
  const supervisor = fingerprintOf(certificate.publicKey);
  if (supervisor === (expected ?? supervisor)) return supervisor;
  throw new Error(
    'The supervisor that answered is not the one that this session began with.',
  );
}

export function fingerprintOf(publicKey: KeyObject): string {
  return createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('hex');
}
