import { z } from 'zod';
import { reviewSchema } from '../approvals';
import { errorStatus, type ErrorCode, type Failure } from '../errors';
import { approvalLevels, tierSchema } from '../targets';

export const timeSchema = z.iso.datetime();

export const approvalLevelSchema = z.enum(approvalLevels);

export const failureSchema = z.object({
  code: z.enum(Object.keys(errorStatus) as ErrorCode[]),
  message: z.string().describe('It is written for the user'),
}) satisfies z.ZodType<Failure>;

export const tierDecisionSchema = z.object({
  tier: tierSchema,
  tierReason: z.string().describe('A sentence that says which rule decided'),
  tierEnforcedBy: z
    .enum(['cluster', 'portal'])
    .describe(
      '`portal` where only `cicd.yaml`, which the cluster cannot see, makes it Flight',
    ),
});
export type TierDecision = z.infer<typeof tierDecisionSchema>;

export const recordedReviewSchema = z.object({
  ...reviewSchema.shape,
  by: z.string(),
  at: timeSchema,
});

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().optional() });
}

export const workloadSchema = z.object({ kind: z.string(), name: z.string() });
export type Workload = z.infer<typeof workloadSchema>;
