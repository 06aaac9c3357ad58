import { z } from 'zod';
import { entityRefSchema } from './request';
import { sessionStates } from './states';
import { tierSchema } from './targets';

export const sessionStateSchema = z.enum(sessionStates);

export const endReasons = [
  'ended',
  'terminated',
  'replaced',
  'locked',
  'access-lost',
  'exited',
  'expired',
  'idle',
  'disconnected',
  'recording-limit',
  'activity-limit',
  'recording-failed',
  'output-cap',
  'pod-gone',
  'container-restarted',
  'claim-needed',
  'shell-lost',
  'start-failed',
] as const;
export type EndReason = (typeof endReasons)[number];

/** The steps of a start, in order. */
export const startSteps = ['recording', 'grant', 'launch', 'attach'] as const;
export type StartStep = (typeof startSteps)[number];

/** What a caller can do to a session. `attach` is a ticket; `play` is the recording. */
export const sessionActions = [
  'attest',
  'approve',
  'deny',
  'cancel',
  'start',
  'attach',
  'extend',
  'end',
  'play',
  'review',
  'quarantine',
] as const;
export const sessionActionSchema = z.enum(sessionActions);
export type SessionAction = (typeof sessionActions)[number];

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number().int().min(1).optional().meta({ default: 50 }),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be the nextCursor of an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof pageQuerySchema>;

/** The query of `GET /sessions`. */
export const sessionQuerySchema = z.strictObject({
  entityRef: entityRefSchema.optional(),
  requester: entityRefSchema.optional(),
  /** Separated by commas. */
  state: z
    .string()
    .transform(list => list.split(','))
    .pipe(z.array(sessionStateSchema))
    .optional(),
  tier: tierSchema.optional(),
  glassBroken: z.stringbool().optional(),
  reviewDue: z.stringbool().optional(),
  can: sessionActionSchema
    .optional()
    .describe('Only the sessions to which the caller can do this now'),
  ...pageQuerySchema.shape,
});
export type SessionQuery = z.infer<typeof sessionQuerySchema>;
