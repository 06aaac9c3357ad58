import { z } from 'zod';
import { entityRefSchema, requiredNote, textSchema } from '../request';
import { pageQuerySchema } from '../session';
import type { ChainedEvent } from './chain';

/** The answer of `GET /sessions/:id/manifest`: the files' exact text. A bundle is absent until it is anchored. */
export interface SignedManifest {
  manifest: string;
  manifestBundle?: string;
  recordingBundle?: string;
}

/** The query of `GET /sessions/:id/evidence`. */
export const evidenceQuerySchema = z.strictObject({
  manifestOnly: z.stringbool().optional(),
});

/** A line as the shell echoed it, and when it was entered. */
export interface Command {
  seconds: number;
  text: string;
}

/** The answer of `GET /sessions/:id/commands`. */
export interface Commands {
  items: Command[];
  /** There were more than a list holds. */
  truncated: boolean;
}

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

export interface SearchHit extends Command {
  sessionId: string;
  kind: 'command' | 'output';
  requester: string;
  entityRef: string;
  namespace: string;
  /** When the line appeared. */
  at: string;
  /** How often it was printed in that burst of output, if more than once. */
  repeats?: number;
}

/** Newest first. */
export interface SearchPage {
  items: SearchHit[];
  nextCursor?: string;
}

/** The query of `GET /audit`. */
export const auditQuerySchema = z.strictObject({
  type: textSchema.max(50).optional(),
  actor: entityRefSchema.optional(),
  /** Or its start, as a table shows it. */
  sessionId: z
    .string()
    .trim()
    .toLowerCase()
    .regex(
      /^[0-9a-f]{8}[0-9a-f-]{0,28}$/,
      "must be a session's id, or at least its first 8 characters",
    )
    .optional(),
  ...pageQuerySchema.shape,
});
export type AuditQuery = z.infer<typeof auditQuerySchema>;

/** Newest first. */
export interface AuditPage {
  items: ChainedEvent[];
  nextCursor?: string;
  /** The newest event that an anchored head vouches for, and when that head was made. */
  anchored?: { seq: number; at: string };
}
