import {
  isSensitive,
  sessionPath,
  termsOf,
  waitingStates,
  writeStatement,
  type RecordingStatus,
  type Session,
  type SessionAction,
} from '@tower/plugin-breakglass-common/internal';
import { coverOf } from '@tower/plugin-breakglass-node/internal';
import { iso } from '../clock';
import { whyNotAnchored } from '../evidence/Anchoring';
import { isExpired, retainedUntil } from '../sessions/retention';
import {
  approverOf,
  isReviewDue,
  type SessionRecord,
} from '../sessions/record';
import { dueStatement } from '../sessions/signedTerms';
import type { Settings } from '../settings';
import type { Api } from './api';

const isoIfSet = (time: number | undefined) =>
  time === undefined ? undefined : iso(time);

/** Field by field, so that a new column stays private until it is named here. */
export function viewOf(
  session: SessionRecord,
  actions: SessionAction[],
  { settings, clock, appUrl }: Pick<Api, 'settings' | 'clock' | 'appUrl'>,
): Session {
  const { state } = session;
  const now = clock();
  return {
    id: session.id,
    link: appUrl.replace(/\/$/, '') + sessionPath(session.id),
    state,
    entityRef: session.entityRef,
    cluster: session.cluster,
    namespace: session.namespace,
    environment: session.environment,
    pod: session.pod,
    askedPod: session.askedPod,
    workload: session.lineage?.workload,
    cover: coverOf(session),
    sources: session.lineage?.sources,
    container: session.container,
    image: session.image,
    ...termsOf(session),
    reason: session.reason,
    incidentUrl: session.incidentUrl,
    replaces: session.replaces,
    added: session.added,
    replacedBy: session.replacedBy,
    verdicts: session.verdicts,
    requester: session.requester,
    via: session.via,
    tier: session.tier,
    tierReason: session.tierReason,
    tierEnforcedBy: session.tierEnforcedBy,
    sensitive: isSensitive(session),
    approval: session.approval,
    signIn: signInOf(session, actions, settings),
    proofs: session.proofs?.map(({ act, person, signedInAt }) => ({
      act,
      person,
      signedInAt,
    })),
    approver: approverOf(session),
    decision: session.decision,
    glassBroken: session.glassBroken,
    reviewDue: isReviewDue(session),
    review: session.review,
    notices: session.notices,
    createdAt: iso(session.createdAt),
    lapsesAt: waitingStates.includes(state)
      ? isoIfSet(session.lapsesAt)
      : undefined,
    startedAt: isoIfSet(session.startedAt),
    endsAt: isoIfSet(session.endsAt),
    extendsTo: state === 'active' ? isoIfSet(session.extendsTo) : undefined,
    endedAt: isoIfSet(session.endedAt),
    progress: session.progress,
    endReason: session.endReason,
    endDetail: session.endDetail,
    exitCode: session.exitCode,
    error: session.error,
    podOutcome: session.podOutcome,
    delay: session.delay,
    foundUser: session.foundUser,
    appStopped: session.appStopped,
    whyNoActivity: session.whyNoActivity,
    recording: recordingOf(session, now, settings),
    actions,
    now: iso(now),
  };
}

function recordingOf(
  session: SessionRecord,
  now: number,
  settings: Settings,
): RecordingStatus | undefined {
  const { bucket, bucketLock, sealed, anchoredAt } = session;
  if (!bucket && !sealed) return undefined;
  const anchored = anchoredAt !== undefined;
  return {
    sha256: sealed?.sha256,
    bytes: sealed?.bytes,
    retainedUntil: isoIfSet(retainedUntil(session, settings)),
    lock: bucketLock?.status ?? 'unconfirmed',
    lockedUntil: sealed && isoIfSet(bucketLock?.until),
    expired: isExpired(session, settings, now),
    anchored,
    anchoredAt: isoIfSet(anchoredAt),
    whyNotAnchored:
      sealed && !anchored ? whyNotAnchored(session, settings) : undefined,
    indexed: session.indexed,
    quarantine: session.quarantine,
  };
}

function signInOf(
  session: SessionRecord,
  actions: SessionAction[],
  { stepUp }: Settings,
): Session['signIn'] {
  if (!actions.includes('attest') && !actions.includes('approve'))
    return undefined;
  const statement = dueStatement(session);
  return (
    statement &&
    stepUp && { page: stepUp.pageUrl, statement: writeStatement(statement) }
  );
}
