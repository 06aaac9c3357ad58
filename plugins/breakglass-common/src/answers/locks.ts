import { z } from 'zod';
import { lockRequestSchema } from '../approvals';
import { timeSchema } from './fields';

export const lockSchema = z.object({
  ...lockRequestSchema.shape,
  id: z.uuid(),
  lockedBy: z.string(),
  lockedAt: timeSchema,
});
export type Lock = z.infer<typeof lockSchema>;

/** The answer of `GET /locks`. */
export const lockListSchema = z.object({ items: z.array(lockSchema) });
export type LockList = z.infer<typeof lockListSchema>;
