import { z } from 'zod';
import { tokenSchema } from './proof';
import { noteSchema, requiredNote, textSchema } from './request';

/** The body of `deny`. */
export const decisionSchema = z.strictObject({ note: noteSchema.optional() });
export type Decision = z.infer<typeof decisionSchema>;

/** The body of `approve`. */
export const approvalSchema = decisionSchema.extend({
  token: tokenSchema.optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

/** The body of `POST /sessions/:id/review`. */
export const reviewSchema = z.strictObject({
  verdict: z.enum(['ok', 'concern']),
  note: requiredNote('must say what you saw'),
});
export type Review = z.infer<typeof reviewSchema>;

export const lockKinds = ['user', 'app', 'cluster'] as const;

/** The body of `POST /locks`. */
export const lockRequestSchema = z.strictObject({
  kind: z.enum(lockKinds),
  target: textSchema
    .trim()
    .min(1)
    .max(253)
    .describe("A user's ref, a component's ref or a cluster's name"),
  reason: requiredNote('must say why'),
});
export type LockRequest = z.infer<typeof lockRequestSchema>;

/** The signals channel. Its messages are empty: they only say that it is worth asking the API again. */
export const signalChannel = 'breakglass';
