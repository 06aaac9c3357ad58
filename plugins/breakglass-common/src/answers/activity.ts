import { z } from 'zod';
import { activityEventSchema } from '../activity';
import { pageOf } from './fields';

/** The answer of `GET /sessions/:id/activity`, oldest first. */
export const activityPageSchema = pageOf(activityEventSchema);
export type ActivityPage = z.infer<typeof activityPageSchema>;

const tallySchema = z.object({
  items: z.array(
    z.object({
      text: z.string(),
      count: z.int(),
      seconds: z.number().describe('When it first happened'),
    }),
  ),
  more: z.int().describe('How many further ones did not fit'),
});
export type Tally = z.infer<typeof tallySchema>;

/** The answer of `GET /sessions/:id/activity/summary`. Each list is in order of first occurrence. */
export const activitySummarySchema = z.object({
  events: z.int(),
  programs: tallySchema,
  destinations: tallySchema.describe('The connections that were allowed'),
  asApp: tallySchema.describe('What only process control allowed'),
  transfers: tallySchema.describe('The downloads and the forwarded ports'),
  refusals: tallySchema,
});
export type ActivitySummary = z.infer<typeof activitySummarySchema>;
