import { z } from 'zod';
import { pageOf, timeSchema } from './fields';

/** The answer of `GET /sessions/:id/manifest`: the files' exact text. A bundle is absent until it is anchored. */
export const signedManifestSchema = z.object({
  manifest: z.string(),
  manifestBundle: z.string().optional(),
  recordingBundle: z.string().optional(),
});
export type SignedManifest = z.infer<typeof signedManifestSchema>;

/** A line as the shell echoed it, and when it was entered. */
export const commandSchema = z.object({
  seconds: z.number(),
  text: z.string(),
});
export type Command = z.infer<typeof commandSchema>;

/** The answer of `GET /sessions/:id/commands`. */
export const commandsSchema = z.object({
  items: z.array(commandSchema),
  truncated: z.boolean().describe('There were more than a list holds'),
});
export type Commands = z.infer<typeof commandsSchema>;

const searchHitSchema = commandSchema.extend({
  sessionId: z.string(),
  kind: z.enum(['command', 'output', 'program', 'destination']),
  requester: z.string(),
  entityRef: z.string(),
  namespace: z.string(),
  at: timeSchema.describe('When the line appeared'),
  repeats: z
    .int()
    .optional()
    .describe(
      'How many times the line was printed in that burst of output. Absent if once.',
    ),
});
export type SearchHit = z.infer<typeof searchHitSchema>;

/** The answer of `POST /search`, newest first. */
export const searchPageSchema = pageOf(searchHitSchema);
export type SearchPage = z.infer<typeof searchPageSchema>;
