import {
  manifestFormat,
  termsOf,
  type Download,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import { writeWorkload } from '@tower/plugin-breakglass-node/internal';
import { iso } from '../clock';
import { approverOf, type StartedSession } from '../sessions/record';

/** What is signed about a session that has stopped. Field by field, since anyone who sees the session may take it. */
export function manifestOf(
  session: StartedSession,
  recording: Manifest['recording'],
  downloads: Download[],
): Manifest {
  const { decision, whyNoActivity } = session;
  return {
    format: manifestFormat,
    version: 1,
    sessionId: session.id,
    requester: session.requester,
    reason: session.reason,
    incidentUrl: session.incidentUrl,
    via: session.via,
    replaces: session.replaces,
    replacedBy: session.replacedBy,
    verdicts: session.verdicts,
    target: {
      entityRef: session.entityRef,
      cluster: session.cluster,
      namespace: session.namespace,
      environment: session.environment,
      pod: session.pod,
      podUid: session.podUid,
      askedPod: session.askedPod,
      askedPodUid: session.askedPodUid,
      workload: writeWorkload(session.lineage?.workload),
      revision: session.lineage?.revision,
      container: session.container,
      image: session.image,
      foundUser: session.foundUser,
      tier: session.tier,
      tierReason: session.tierReason,
      tierEnforcedBy: session.tierEnforcedBy,
    },
    terms: termsOf(session),
    approval: session.approval && {
      level: session.approval,
      glassBroken: session.glassBroken,
      approver: approverOf(session),
      note: decision?.note,
      proofs: session.proofs,
    },
    times: {
      requested: iso(session.createdAt),
      approved: decision?.at,
      started: iso(session.startedAt),
      ended: iso(session.endedAt ?? session.startedAt),
    },
    end: {
      reason: session.endReason ?? 'ended',
      detail: session.endDetail ?? session.error?.message,
      exitCode: session.exitCode,
    },
    activity: {
      recorded: !whyNoActivity,
      whyNot: whyNoActivity,
      events: recording.segments.reduce(
        (sum, { events = 0 }) => sum + events,
        0,
      ),
    },
    downloads: session.downloads ? downloads : undefined,
    recording,
  };
}
