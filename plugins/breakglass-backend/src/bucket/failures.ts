import { S3ServiceException } from '@aws-sdk/client-s3';
import { messageOf } from '@tower/plugin-breakglass-common/internal';

const wrongRegion = 'The bucket is in another region than recordings.region.';
/** By S3's error code, where its own message leaves out what to do. */
const advice: Record<string, string> = {
  PermanentRedirect: wrongRegion,
  AuthorizationHeaderMalformed: wrongRegion,
  InvalidObjectState:
    'A lifecycle rule has archived it, and an admin must restore it.',
};

const statusOf = (error: unknown) =>
  error instanceof S3ServiceException
    ? error.$metadata.httpStatusCode
    : undefined;

/** As whole sentences. */
export function whyFailed(error: unknown): string {
  const sentence = messageOf(error).replace(/\.?$/, '.');
  return error instanceof S3ServiceException && error.name in advice
    ? `${sentence} ${advice[error.name]}`
    : sentence;
}

/** The answer to a HEAD has no body, so the SDK calls its failures "Unknown". */
export function whyNotReadBack(error: unknown): string {
  const status = statusOf(error);
  if (status === 403)
    return 'the key may write it, but not read it back. It needs s3:GetObjectVersion, and kms:Decrypt if the bucket is encrypted with KMS';
  return `it could not be read back (${status ? `status ${status}` : messageOf(error)})`;
}

/** What a failed GetObjectRetention says of the lock. Undefined if the store was only in trouble. */
export function lockAfter(error: unknown): 'none' | 'unconfirmed' | undefined {
  const status = statusOf(error);
  if (status === undefined || status === 429) return undefined;
  if (status >= 500) return status === 501 ? 'unconfirmed' : undefined;
  // S3 and MinIO word it differently, and each in two ways: for the bucket and for the object.
  const { name, message } = error as S3ServiceException;
  return /object ?lock ?configuration/i.test(`${name} ${message}`)
    ? 'none'
    : 'unconfirmed';
}
