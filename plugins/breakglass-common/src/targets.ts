import { z } from 'zod';
import { entityRefSchema } from './request';

/** On Ground an owner starts at once. On Flight someone else approves first. */
export const tierSchema = z.enum(['ground', 'flight']);
export type Tier = z.infer<typeof tierSchema>;

export const approvalLevels = ['portal', 'step-up', 'cluster'] as const;
export type ApprovalLevel = (typeof approvalLevels)[number];

/** The query of `GET /survey`. */
export const surveyQuerySchema = z.strictObject({
  cluster: z.string().min(1).optional().describe('By default, every cluster'),
});

/** The query of `GET /targets`. */
export const targetsQuerySchema = z.strictObject({
  entityRef: entityRefSchema,
  fresh: z
    .stringbool()
    .optional()
    .describe(
      'Read everything now. Otherwise the pods may be 5 seconds old, and `cicd.yaml` 2 minutes',
    ),
});
