import { z } from 'zod';
import type { AuditEventType } from '../events';
import { chainedEventSchema } from '../evidence/chain';
import { pageOf, timeSchema } from './fields';

export const sessionEventSchema = z.object({
  at: timeSchema,
  // Not an enum, because a release may add a type.
  type: z.string<AuditEventType>(),
  actor: z
    .string()
    .optional()
    .describe('Absent where a clock or the portal acted'),
  details: z.record(z.string(), z.unknown()),
});
export type SessionEvent = z.infer<typeof sessionEventSchema>;

/** The answer of `GET /sessions/:id/events`, oldest first. */
export const sessionEventPageSchema = pageOf(sessionEventSchema);
export type SessionEventPage = z.infer<typeof sessionEventPageSchema>;

/** The answer of `GET /audit`, newest first. */
export const auditPageSchema = pageOf(chainedEventSchema).extend({
  anchored: z
    .object({ seq: z.int(), at: timeSchema })
    .optional()
    .describe(
      'The newest event that an anchored head vouches for, and when that head was made',
    ),
});
export type AuditPage = z.infer<typeof auditPageSchema>;
