import { z } from 'zod';
import { decisionSchema } from '../approvals';
import { proofSchema } from '../proof';
import { covers } from '../replacement';
import { termsSchema, vias } from '../request';
import {
  endReasons,
  sessionActionSchema,
  sessionStateSchema,
  startSteps,
} from '../session';
import { verdictSchema } from '../verdicts';
import {
  approvalLevelSchema,
  failureSchema,
  pageOf,
  recordedReviewSchema,
  tierDecisionSchema,
  timeSchema,
  workloadSchema,
} from './fields';

const podOutcomeSchema = z.object({
  result: z.enum(['deleted', 'restarted', 'kept', 'gone']),
  message: z.string(),
});
export type PodOutcome = z.infer<typeof podOutcomeSchema>;

const onceSealed = 'Present once the file is sealed';

const recordingStatusSchema = z.object({
  sha256: z.string().optional().describe(onceSealed),
  bytes: z.int().optional().describe(onceSealed),
  retainedUntil: timeSchema.optional().describe(onceSealed),
  lock: z
    .enum(['confirmed', 'unconfirmed', 'none'])
    .describe(
      "What the bucket says of the recording's lock. `unconfirmed`: the portal's key may not ask",
    ),
  lockedUntil: timeSchema
    .optional()
    .describe(
      'Of a sealed file whose lock is confirmed. It can be earlier than `retainedUntil`',
    ),
  expired: z
    .boolean()
    .describe(
      'Past `retainedUntil`: the file, its transcript and its index entries are gone',
    ),
  anchored: z.boolean(),
  anchoredAt: timeSchema.optional(),
  whyNotAnchored: z
    .string()
    .optional()
    .describe('Of a sealed file. The portal keeps trying'),
  indexed: z
    .enum(['all', 'commands', 'partial', 'failed'])
    .optional()
    .describe(
      'What search covers. `partial`: all commands, and only the first of the output. `failed`: it could not be read as text',
    ),
  quarantine: z
    .object({ by: z.string(), at: timeSchema, reason: z.string() })
    .optional(),
});
export type RecordingStatus = z.infer<typeof recordingStatusSchema>;

export const sessionSchema = z.object({
  id: z.uuid(),
  link: z.string().describe('Its page in the portal'),
  state: sessionStateSchema,
  entityRef: z.string(),
  cluster: z.string(),
  namespace: z.string(),
  environment: z.string(),
  pod: z.string(),
  askedPod: z
    .string()
    .optional()
    .describe('Present if it was gone by the start, and `pod` took its place'),
  workload: workloadSchema
    .optional()
    .describe('Where a replacement for the pod is looked for'),
  cover: z
    .enum(covers)
    .describe(
      'Which replacement the approval covers: any of the workload that has nothing more to read, only one of the same pod template, or none',
    ),
  sources: z
    .array(z.string())
    .optional()
    .describe(
      'What there was to read in the pod that was asked for. A replacement may have nothing else',
    ),
  container: z.string(),
  image: z
    .string()
    .describe("The app container's image when the request was made"),
  ...termsSchema.shape,
  reason: z.string(),
  incidentUrl: z.string().optional(),
  replaces: z.uuid().optional().describe('The session that this one follows'),
  added: z
    .array(z.string())
    .optional()
    .describe('With `replaces`: what it asks for beyond that session'),
  replacedBy: z.uuid().optional().describe('The session that followed it'),
  verdicts: z
    .array(verdictSchema)
    .optional()
    .describe("What the portal's request hooks said"),
  requester: z.string(),
  via: z
    .enum(vias)
    .optional()
    .describe(
      "How the request came. The portal knows that only of an `action`, and otherwise takes the client's word",
    ),
  ...tierDecisionSchema.shape,
  sensitive: z.boolean(),
  approval: approvalLevelSchema
    .optional()
    .describe('Who vouches for the second person. Absent where none is needed'),
  signIn: z
    .object({
      page: z.string().describe('The approval page'),
      statement: z.string(),
    })
    .optional()
    .describe(
      'Above the `portal` level: what the caller must sign in for, to `attest` or `approve` now',
    ),
  proofs: z
    .array(proofSchema.pick({ act: true, person: true, signedInAt: true }))
    .optional()
    .describe('The sign-ins so far. Their tokens are in the manifest'),
  approver: z
    .string()
    .optional()
    .describe('Who approved it. Never set for a denial'),
  decision: z
    .object({
      approved: z.boolean(),
      by: z.string(),
      at: timeSchema,
      ...decisionSchema.shape,
    })
    .optional(),
  glassBroken: z.boolean().describe('Its requester started it alone'),
  reviewDue: z
    .boolean()
    .describe('A broken glass on which nobody has recorded a verdict'),
  review: recordedReviewSchema.optional(),
  notices: z.array(z.string()).describe('What is special about `pod`'),
  createdAt: timeSchema,
  lapsesAt: timeSchema
    .optional()
    .describe('While it waits: when the request or the approval lapses'),
  startedAt: timeSchema.optional(),
  endsAt: timeSchema.optional(),
  extendsTo: timeSchema
    .optional()
    .describe(
      'Where the one extension would move `endsAt`. Absent once it is used',
    ),
  endedAt: timeSchema.optional(),
  progress: z
    .object({ step: z.enum(startSteps), detail: z.string().optional() })
    .optional()
    .describe(
      'While it starts: the step in hand, and what the cluster says of it',
    ),
  endReason: z.enum(endReasons).optional(),
  endDetail: z
    .string()
    .optional()
    .describe("More on `endReason`, often in the cluster's words"),
  exitCode: z.int().optional(),
  error: failureSchema
    .optional()
    .describe(
      'Why the last start failed, or why someone other than the requester cancelled it',
    ),
  podOutcome: podOutcomeSchema
    .optional()
    .describe('What became of the copy or the live pod'),
  delay: z
    .string()
    .optional()
    .describe(
      'What holds up the cleanup or the sealing, which are being retried',
    ),
  foundUser: z
    .string()
    .optional()
    .describe(
      'The `uid:gid` that a live app was found to have at the start, where its pod did not say',
    ),
  appStopped: z
    .string()
    .optional()
    .describe(
      "In a copy: why the app's container has stopped, or cannot start",
    ),
  whyNoActivity: z
    .string()
    .optional()
    .describe('Present where only the terminal is recorded'),
  recording: recordingStatusSchema
    .optional()
    .describe('Present once the header is stored'),
  actions: z
    .array(sessionActionSchema)
    .describe("What the caller may do now. Only the server's own check counts"),
  now: timeSchema.describe(
    "The server's time, so that a countdown need not trust the browser's clock",
  ),
});
export type Session = z.infer<typeof sessionSchema>;

/** The answer of `GET /sessions`, newest first. A page may be short, or even empty, and still have a next one. */
export const sessionPageSchema = pageOf(sessionSchema);
export type SessionPage = z.infer<typeof sessionPageSchema>;

/** The answer of `POST /sessions/:id/run`. */
export const runResultSchema = z.object({
  exitCode: z.int().optional().describe('Absent if it was stopped'),
  stopped: z
    .string()
    .optional()
    .describe('The limit at which the command was killed, as a sentence'),
  stdout: z.string().describe('Read as UTF-8'),
  stderr: z.string(),
});
export type RunResult = z.infer<typeof runResultSchema>;

/** The answer of `POST /sessions/:id/ticket`. */
export const ticketSchema = z.object({ ticket: z.string() });
export type Ticket = z.infer<typeof ticketSchema>;
