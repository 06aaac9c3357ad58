import { z } from 'zod';
import { pointOf } from './crypto';

const logSchema = z.looseObject({
  baseUrl: z.string(),
  publicKey: z.looseObject({
    rawBytes: z.base64(),
    validFor: z
      .object({ start: z.string().optional(), end: z.string().optional() })
      .optional(),
  }),
  logId: z.object({ keyId: z.base64() }),
});
export type TrustedLog = z.infer<typeof logSchema>;

/** Sigstore's format, of which only the transparency logs are read. */
export const trustedRootSchema = z.looseObject({
  tlogs: z.array(logSchema).default([]),
});

/** The answer of `GET /trust`, which a verifier pins. */
export const trustSchema = z.object({
  keys: z.array(
    z.string().refine(pointOf, 'must be a P-256 public key in PEM'),
  ),
  trustedRoot: trustedRootSchema.describe("In Sigstore's format"),
});
export type Trust = z.infer<typeof trustSchema>;
