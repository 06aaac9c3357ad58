import { z } from 'zod';
import { entityRefSchema, requiredNote, textSchema } from '../request';
import { pageQuerySchema } from '../session';

/** The query of `GET /sessions/:id/evidence`. */
export const evidenceQuerySchema = z.strictObject({
  manifestOnly: z.stringbool().optional(),
});

/** The body of `POST /sessions/:id/quarantine`. */
export const quarantineSchema = z.strictObject({
  reason: requiredNote('must say why'),
});
export type Quarantine = z.infer<typeof quarantineSchema>;

/** The body of `POST /search`. A line matches if it holds each of the words of `q`, in any case. */
export const searchQuerySchema = z.strictObject({
  q: textSchema
    .trim()
    .max(200)
    .regex(/[\p{L}\p{N}]/u, 'must hold a letter or a digit'),
  entityRef: entityRefSchema.optional(),
  commandsOnly: z.union([z.boolean(), z.stringbool()]).optional(),
  ...pageQuerySchema.shape,
});
export type SearchQuery = z.infer<typeof searchQuerySchema>;

/** The query of `GET /audit`. */
export const auditQuerySchema = z.strictObject({
  type: textSchema.max(50).optional(),
  actor: entityRefSchema.optional(),
  sessionId: z
    .string()
    .trim()
    .toLowerCase()
    .regex(
      /^[0-9a-f]{8}[0-9a-f-]{0,28}$/,
      "must be a session's id, or at least its first 8 characters",
    )
    .optional()
    .describe("A session's id, or at least its first 8 characters"),
  ...pageQuerySchema.shape,
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;
