// What goes beside a session's terminal: a command, a download, a forwarded connection. See docs/reference/api.md.
import { z } from 'zod';
import { destinationsSchema } from './destinations';
import type { Failure } from './errors';
import { textSchema } from './request';

/** An activity event keeps a path of this length whole. */
const longestPath = 1024;

const argvSchema = z
  .array(textSchema)
  .min(1, 'must name a program')
  .describe(
    'A program of the debug image, and its arguments. No shell reads them',
  );

/** The body of `POST /sessions/:id/run`. */
export const runRequestSchema = z.strictObject({
  argv: argvSchema,
  stdin: z.string().optional(),
  timeoutSeconds: z.int().min(1).max(300).default(30),
});
export type RunRequest = z.input<typeof runRequestSchema>;

/** The query of `GET /sessions/:id/file`. */
export const fileQuerySchema = z.strictObject({
  path: textSchema
    .min(1, 'must name a file')
    .refine(
      path => new TextEncoder().encode(path).length <= longestPath,
      `must be at most ${longestPath} bytes`,
    )
    .describe(
      'As the shell sees it. It may begin with `$TMPDIR/` or `$APP_ROOT/`',
    ),
});

/** The first message on a stream's socket. */
export const streamRequestSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('run'), argv: argvSchema }),
  z.strictObject({
    type: z.literal('forward'),
    /** With none, nothing passes, and the session only counts as connected. */
    destination: destinationsSchema.element.optional(),
  }),
]);
export type StreamRequest = z.infer<typeof streamRequestSchema>;

/** The first byte of each binary message from the server. A forwarded connection has only `stdout`. */
export const outputs = { stdout: 1, stderr: 2 } as const;
export type Output = keyof typeof outputs;

/** A client ignores a type that it does not know. */
export type StreamMessage =
  /** From here on the client may send bytes. It must be heard from, if only by a ping, every `pingSeconds`. */
  | { type: 'open'; maxFrameBytes: number; pingSeconds: number }
  /** A forwarded connection's server has no more to say. It may still listen. */
  | { type: 'eof' }
  | { type: 'exit'; code: number }
  | ({ type: 'error' } & Failure);
