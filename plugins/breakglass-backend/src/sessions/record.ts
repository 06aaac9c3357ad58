import {
  approvalLevels,
  endReasons,
  modes,
  sessionMinutes,
  sessionStates,
  vias,
  type Failure,
  type PodOutcome,
  type Proof,
  type RecordingStatus,
  type Session,
  type TerminalSize,
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import type { Lineage } from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';
import type { ObjectLock, StoredObject } from '../bucket/Bucket';

// SQLite has no booleans, and PostgreSQL's driver gives big integers as strings.
const flag = z.coerce.boolean();
const time = z.coerce.number();
const json = <T>() => z.string().transform(text => JSON.parse(text) as T);

/** The channel's key is a column too. It is left out here, so that nothing that is given a session can leak it. */
export const recordSchema = z.object({
  serial: z.number(),
  id: z.string(),
  state: z.enum(sessionStates),

  requester: z.string(),
  via: z.enum(vias).optional(),
  entityRef: z.string(),
  pinnedOwner: z.string().optional(),
  cluster: z.string(),
  namespace: z.string(),
  environment: z.string(),
  pod: z.string(),
  podUid: z.string(),
  /** Set once a replacement has taken its place. */
  askedPod: z.string().optional(),
  askedPodUid: z.string().optional(),
  lineage: json<Lineage>().optional(),
  container: z.string(),
  image: z.string(),
  mode: z.enum(modes),
  hold: flag,
  restart: flag,
  processAccess: flag,
  processControl: flag,
  volumeAccess: flag,
  runAs: z.string().optional(),
  network: z.string(),
  destinations: json<string[]>(),
  downloads: flag,
  forwarding: flag,
  minutes: z.literal(sessionMinutes),
  reason: z.string(),
  incidentUrl: z.string().optional(),
  notices: json<string[]>(),
  replaces: z.string().optional(),
  added: json<string[]>().optional(),
  replacedBy: z.string().optional(),
  verdicts: json<Verdict[]>().optional(),
  tier: z.enum(['ground', 'flight']),
  tierReason: z.string(),
  tierEnforcedBy: z.enum(['cluster', 'portal']),

  approval: z.enum(approvalLevels).optional(),
  decision: json<Session['decision']>().optional(),
  glassBroken: flag,
  /** The identity provider's name for the requester, where a proof is needed. */
  signer: z.string().optional(),
  proofs: json<Proof[]>().optional(),
  /** The cluster holds a Role for each proof. */
  attested: flag,
  review: json<Session['review']>().optional(),
  /** How many times its reviewers have been chased: by the reminder, then the escalation. */
  chased: z.number(),

  createdAt: time,
  lapsesAt: time.optional(),
  startedAt: time.optional(),
  activeAt: time.optional(),
  endsAt: time.optional(),
  extendsTo: time.optional(),
  /** When the cluster itself lets go of the grant and the copy. */
  expiresAt: time.optional(),
  endedAt: time.optional(),

  epoch: z.number(),
  leaseUntil: time.optional(),
  supervisor: z.string().optional(),
  streamPort: z.number().optional(),
  whyNoActivity: z.string().optional(),
  foundUser: z.string().optional(),
  appStopped: z.string().optional(),
  appContainerId: z.string().optional(),
  terminalSize: json<TerminalSize>().optional(),

  progress: json<Session['progress']>().optional(),
  endReason: z.enum(endReasons).optional(),
  endDetail: z.string().optional(),
  exitCode: z.number().optional(),
  error: json<Failure>().optional(),
  podOutcome: json<PodOutcome>().optional(),
  delay: z.string().optional(),

  bucket: z.string().optional(),
  keyObject: json<StoredObject>().optional(),
  /** Of the header, and after the seal of the recording. */
  bucketLock: json<ObjectLock>().optional(),
  sealed: json<StoredObject>().optional(),
  manifest: json<StoredObject>().optional(),
  anchoredAt: time.optional(),
  anchorProblem: z.string().optional(),
  indexed: z.enum(['all', 'commands', 'partial', 'failed']).optional(),
  quarantine: json<RecordingStatus['quarantine']>().optional(),
});

export type SessionRecord = z.infer<typeof recordSchema>;

export type NewSession = Omit<
  SessionRecord,
  'serial' | 'epoch' | 'attested' | 'chased'
>;

/** What Start fills in. */
export type StartedSession = SessionRecord &
  Required<
    Pick<SessionRecord, 'startedAt' | 'endsAt' | 'expiresAt' | 'terminalSize'>
  >;

/** Null clears a field; undefined leaves it as it is. */
export type Changes = {
  [Field in keyof SessionRecord]?: SessionRecord[Field] | null;
} & { channelKey?: string | null };

/** What a report reads of a session. It may read a hundred thousand. */
export const summarySchema = recordSchema.pick({
  serial: true,
  id: true,
  state: true,
  requester: true,
  entityRef: true,
  cluster: true,
  namespace: true,
  tier: true,
  processAccess: true,
  volumeAccess: true,
  downloads: true,
  forwarding: true,
  reason: true,
  approval: true,
  signer: true,
  proofs: true,
  decision: true,
  glassBroken: true,
  review: true,
  createdAt: true,
  startedAt: true,
  endedAt: true,
  delay: true,
  bucket: true,
  sealed: true,
  anchoredAt: true,
  anchorProblem: true,
});
export type SessionSummary = z.infer<typeof summarySchema>;

/** What a backend reads, every second, of each session that it holds. */
export const statusSchema = recordSchema.pick({
  id: true,
  state: true,
  epoch: true,
  endsAt: true,
  leaseUntil: true,
});
export type SessionStatus = z.infer<typeof statusSchema>;

/** For a session that ends before it has started. */
export function cancellation(now: number, error?: Failure): Changes {
  return { error: error ?? null, lapsesAt: null, endedAt: now };
}

/** Undoes a start that gave no shell. Its error stays, for the page to show. */
export const beforeStart: Changes = {
  startedAt: null,
  endsAt: null,
  extendsTo: null,
  expiresAt: null,
  endedAt: null,
  leaseUntil: null,
  channelKey: null,
  progress: null,
  endReason: null,
  podOutcome: null,
  delay: null,
  bucket: null,
  keyObject: null,
  bucketLock: null,
};

export function approverOf({ decision }: SessionRecord): string | undefined {
  return decision?.approved ? decision.by : undefined;
}

/** It lapsed while its approvers could see it: it was proved, if it had to be, and none of them answered. */
export function wentUnanswered(session: SessionSummary): boolean {
  const { state, approval, signer, proofs, decision, glassBroken } = session;
  const wasShown = approval !== undefined && (!signer || proofs !== undefined);
  return state === 'lapsed' && wasShown && !decision && !glassBroken;
}

export function isReviewDue({ glassBroken, review }: SessionRecord): boolean {
  return glassBroken && !review;
}

export function started(session: SessionRecord): StartedSession {
  const { startedAt, endsAt, expiresAt, terminalSize } = session;
  if (
    startedAt === undefined ||
    endsAt === undefined ||
    expiresAt === undefined ||
    !terminalSize
  ) {
    throw new Error(`Session ${session.id} has not been started`);
  }
  return { ...session, startedAt, endsAt, expiresAt, terminalSize };
}
