import { z } from 'zod';
import { acts } from './statement';

/** A sign-in that the portal accepted, as the manifest keeps it. */
export const proofSchema = z.object({
  act: z.enum(acts),
  /** The token's nonce. */
  statement: z.string(),
  /** The provider's ID token. */
  token: z.string(),
  /** As the provider names them, in lower case. */
  person: z.string(),
  signedInAt: z.iso.datetime(),
  acceptedAt: z.iso.datetime(),
});
export type Proof = z.infer<typeof proofSchema>;

export const tokenSchema = z
  .string()
  .min(1)
  .max(16_384)
  .describe(
    "An ID token whose nonce is the session's signIn.statement. Needed above the portal level",
  );

/** The body of `POST /sessions/:id/attest`. */
export const attestSchema = z.strictObject({ token: tokenSchema.optional() });
