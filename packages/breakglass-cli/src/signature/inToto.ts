import { z } from 'zod';

/** What `cosign sign` 3 states about an image. Any other predicate is an attestation, which vouches for something else. */
const signaturePredicate = 'https://sigstore.dev/cosign/sign/v1';
const inTotoPayload = 'application/vnd.in-toto+json';

const payloadSchema = z.object({
  _type: z.enum([
    'https://in-toto.io/Statement/v1',
    'https://in-toto.io/Statement/v0.1',
  ]),
  subject: z.array(z.object({ digest: z.record(z.string(), z.string()) })),
  predicateType: z.string(),
});

function parsePayload(payload: Buffer) {
  try {
    return payloadSchema.parse(JSON.parse(payload.toString('utf8')));
  } catch {
    throw new Error('its payload is not an in-toto statement');
  }
}

/** The SHA-256 digests, in hex, that a DSSE envelope signs as images. */
export function subjectsOf(envelope: {
  payloadType: string;
  payload: Buffer;
}): string[] {
  if (envelope.payloadType !== inTotoPayload) {
    throw new Error(
      `its payload has the type ${JSON.stringify(envelope.payloadType)}, not ${inTotoPayload}`,
    );
  }
  const { subject, predicateType } = parsePayload(envelope.payload);
  if (predicateType !== signaturePredicate) {
    throw new Error(
      `it is an attestation of type ${JSON.stringify(predicateType)}, not a signature (${signaturePredicate})`,
    );
  }
  return subject.flatMap(({ digest }) => digest.sha256 ?? []);
}
