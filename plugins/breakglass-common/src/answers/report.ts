import { z } from 'zod';
import { sessionStates } from '../states';
import { tierSchema } from '../targets';
import { recordedReviewSchema, timeSchema } from './fields';

export const countsSchema = z.object({
  requests: z.int().describe('Only `requests` counts those that never started'),
  sessions: z.int(),
  ground: z.int(),
  flight: z.int(),
  sensitive: z.int(),
  glassBroken: z.int(),
});
export type Counts = z.infer<typeof countsSchema>;

export const reportedSessionSchema = z.object({
  sessionId: z.string(),
  at: timeSchema,
  requester: z.string(),
  entityRef: z.string(),
  cluster: z.string(),
  namespace: z.string(),
});
export type ReportedSession = z.infer<typeof reportedSessionSchema>;

const brokenGlassSchema = reportedSessionSchema.extend({
  reason: z.string(),
  state: z
    .enum([...sessionStates, 'refused'])
    .describe(
      "A session's state or `refused`: the alarm sounded, and no session came of it",
    ),
  review: recordedReviewSchema.optional(),
  hoursToReview: z
    .number()
    .optional()
    .describe(
      "From the breaking to the review, or to the report's time while there is none. Absent if refused",
    ),
});
export type BrokenGlass = z.infer<typeof brokenGlassSchema>;

const appApproversSchema = z.object({
  entityRef: z.string(),
  cluster: z.string(),
  namespace: z.string(),
  owners: z.int().describe('How many of its owners could approve there'),
  admins: z.int().describe('How many admins could, besides'),
});
export type AppApprovers = z.infer<typeof appApproversSchema>;

/** The answer of `GET /attention`, and a part of the report. */
export const attentionSchema = z.object({
  unanswered: z
    .array(reportedSessionSchema)
    .describe('Requests that lapsed while they waited for an approver'),
  fewApprovers: z
    .array(appApproversSchema)
    .describe(
      'As of now: apps that have fewer than two owners who could approve in a Flight namespace',
    ),
  notSurveyed: z
    .array(z.object({ why: z.string() }))
    .describe('What did not answer, so that `fewApprovers` may lack apps'),
});
export type Attention = z.infer<typeof attentionSchema>;

/** The answer of `GET /report`. It covers the sessions that were asked for in the quarter. */
export const reportSchema = z.object({
  quarter: z.string(),
  generatedAt: timeSchema,
  totals: countsSchema.extend({ denied: z.int(), lapsed: z.int() }),
  byWeek: z
    .array(countsSchema.extend({ week: z.string() }))
    .describe(
      'Each week of the quarter, by its first day. The first starts with the quarter, and the last may be short',
    ),
  byPerson: z
    .array(countsSchema.extend({ person: z.string() }))
    .describe('The busiest first'),
  byApp: z
    .array(countsSchema.extend({ entityRef: z.string() }))
    .describe('The busiest first'),
  byTier: z.array(countsSchema.extend({ tier: tierSchema })),
  approvers: z
    .array(
      z.object({
        person: z.string(),
        approved: z.int(),
        denied: z.int(),
        medianSeconds: z.int().optional(),
      }),
    )
    .describe('The busiest first'),
  timeToApproval: z
    .object({
      medianSeconds: z.int(),
      p90Seconds: z.int(),
      longestSeconds: z.int(),
    })
    .optional()
    .describe('Absent if nothing was approved'),
  brokenGlass: z.array(brokenGlassSchema),
  lateReviews: z
    .object({ over24Hours: z.int(), over72Hours: z.int() })
    .describe('Reviews that came, or are still awaited, later than that'),
  notAnchored: z.array(reportedSessionSchema.extend({ why: z.string() })),
  ...attentionSchema.shape,
});
export type Report = z.infer<typeof reportSchema>;
