import { z } from 'zod';
import type { Decision, Review } from './approvals';
import type { Failure } from './errors';
import type { Proof, SignInNeed } from './proof';
import { entityRefSchema, type Terms } from './request';
import { sessionStates, type SessionState } from './states';
import type { ApprovalLevel, TierDecision } from './targets';

export const endReasons = [
  'ended',
  'terminated',
  'locked',
  'access-lost',
  'exited',
  'expired',
  'idle',
  'disconnected',
  'recording-limit',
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
export type SessionAction = (typeof sessionActions)[number];

/** What became of the copy or the live pod. */
export interface PodOutcome {
  result: 'deleted' | 'restarted' | 'kept' | 'gone';
  message: string;
}

export interface RecordingStatus {
  /** These three are present once the file is sealed. */
  sha256?: string;
  bytes?: number;
  retainedUntil?: string;
  /** What the bucket says of the recording's lock. `unconfirmed`: the portal's key may not ask. */
  lock: 'confirmed' | 'unconfirmed' | 'none';
  /** Of a sealed file whose lock is confirmed. It can be earlier than `retainedUntil`. */
  lockedUntil?: string;
  /** Past `retainedUntil`: the file, its transcript and its index entries are gone. */
  expired: boolean;
  anchored: boolean;
  anchoredAt?: string;
  /** Of a sealed file. The sweep keeps trying. */
  whyNotAnchored?: string;
  /** What search covers. `partial`: all commands, and only the first of the output. `failed`: it could not be read as text. */
  indexed?: 'all' | 'commands' | 'partial' | 'failed';
  quarantine?: { by: string; at: string; reason: string };
}

export interface Session extends Terms, TierDecision {
  id: string;
  state: SessionState;
  entityRef: string;
  cluster: string;
  namespace: string;
  environment: string;
  pod: string;
  container: string;
  /** The app container's image when the request was made. */
  image: string;
  reason: string;
  incidentUrl?: string;
  requester: string;
  sensitive: boolean;
  /** Who vouches for the second person. Absent where none is needed. */
  approval?: ApprovalLevel;
  /** Above the `portal` level, for whoever may `attest` or `approve` now. */
  signIn?: SignInNeed;
  /** The sign-ins so far. Their tokens are in the manifest. */
  proofs?: Pick<Proof, 'act' | 'person' | 'signedInAt'>[];
  /** Who approved it. Never set for a denial. */
  approver?: string;
  decision?: Decision & { approved: boolean; by: string; at: string };
  /** An admin started it alone. */
  glassBroken: boolean;
  /** A broken glass on which nobody has recorded a verdict. */
  reviewDue: boolean;
  review?: Review & { by: string; at: string };
  /** What the preview said of this pod. */
  notices: string[];
  createdAt: string;
  /** While it waits: when the request or the approval lapses. */
  lapsesAt?: string;
  startedAt?: string;
  endsAt?: string;
  /** Where the one extension would move `endsAt`. Absent once it is used. */
  extendsTo?: string;
  endedAt?: string;
  /** While it starts: the step in hand, and what the cluster says of it. */
  progress?: { step: StartStep; detail?: string };
  endReason?: EndReason;
  /** More on `endReason`, often in the cluster's words. */
  endDetail?: string;
  exitCode?: number;
  /** Why the last start failed, or why someone other than the requester cancelled it. */
  error?: Failure;
  podOutcome?: PodOutcome;
  /** What holds up the cleanup or the sealing, which are being retried. */
  delay?: string;
  /** Present once the header is stored. */
  recording?: RecordingStatus;
  /** What the caller may do now. Only the server's own check counts. */
  actions: SessionAction[];
  /** The server's time, so that a countdown need not trust the browser's clock. */
  now: string;
}

export const pageQuerySchema = z.strictObject({
  limit: z.coerce.number().int().min(1).optional(),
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
    .pipe(z.array(z.enum(sessionStates)))
    .optional(),
  tier: z.enum(['ground', 'flight']).optional(),
  glassBroken: z.stringbool().optional(),
  reviewDue: z.stringbool().optional(),
  /** Only the sessions to which the caller can do this now. */
  can: z.enum(sessionActions).optional(),
  ...pageQuerySchema.shape,
});
export type SessionQuery = z.infer<typeof sessionQuerySchema>;

/** Newest first. A page may be short, or even empty, and still have a next one. */
export interface SessionPage {
  items: Session[];
  nextCursor?: string;
}
