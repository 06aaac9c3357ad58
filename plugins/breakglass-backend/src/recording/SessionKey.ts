import {
  createCipheriv,
  createDecipheriv,
  createSecretKey,
  randomBytes,
  type KeyObject,
} from 'node:crypto';

const algorithm = 'aes-256-gcm';
export const keyBytes = 32;
const nonceBytes = 12;
const tagBytes = 16;

/**
 * Encrypts what the database holds of one session. The key itself lies only in the bucket,
 * so neither the database, its write-ahead log nor a backup of it yields any of that.
 */
export class SessionKey {
  private readonly key: KeyObject;

  constructor(secret: Buffer) {
    this.key = createSecretKey(secret);
  }

  /** `place` is authenticated, so that a value cannot be moved to another row. */
  encrypt(place: string, plain: Buffer): Buffer {
    // Random, since a backend that has lost the session may encrypt the same batch as its successor.
    const nonce = randomBytes(nonceBytes);
    const cipher = createCipheriv(algorithm, this.key, nonce);
    cipher.setAAD(Buffer.from(place));
    return Buffer.concat([
      nonce,
      cipher.update(plain),
      cipher.final(),
      cipher.getAuthTag(),
    ]);
  }

  decrypt(place: string, stored: Buffer): Buffer {
    try {
      const decipher = createDecipheriv(
        algorithm,
        this.key,
        stored.subarray(0, nonceBytes),
        { authTagLength: tagBytes },
      );
      decipher.setAAD(Buffer.from(place));
      decipher.setAuthTag(stored.subarray(-tagBytes));
      const plain = decipher.update(stored.subarray(nonceBytes, -tagBytes));
      decipher.final();
      return plain;
    } catch {
      throw new Error(
        `The session's key does not open its ${place}: the database has been changed or damaged`,
      );
    }
  }
}
