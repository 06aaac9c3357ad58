import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Response } from 'express';
import type { Decisions } from '../approvals/Decisions';
import type { Glass } from '../approvals/Glass';
import type { Proofs } from '../approvals/Proofs';
import type { AuditLog } from '../audit/AuditLog';
import type { Clock } from '../clock';
import type { Evidence } from '../evidence/Evidence';
import type { Recorder } from '../recording/Recorder';
import type { Locks } from '../sessions/Locks';
import type { SessionRecord } from '../sessions/record';
import type { Requests } from '../sessions/Requests';
import type { Runs } from '../sessions/Runs';
import type { Sessions } from '../sessions/Sessions';
import type { SessionStore } from '../sessions/SessionStore';
import type { Tickets } from '../sessions/Tickets';
import type { Settings } from '../settings';
import type { Directory } from '../targets/Directory';
import type { Targets } from '../targets/Targets';
import type { Access } from './Access';
import type { Caller, Callers } from './Callers';
import { sessionIdOf } from './parse';
import type { Deed } from './rules';

/** What the routes call. */
export interface Api {
  settings: Settings;
  clock: Clock;
  logger: LoggerService;
  callers: Callers;
  access: Access;
  audit: AuditLog;
  directory: Directory;
  targets: Targets;
  requests: Requests;
  sessions: Sessions;
  decisions: Decisions;
  proofs: Proofs;
  glass: Glass;
  evidence: Evidence;
  locks: Locks;
  store: SessionStore;
  runs: Runs;
  tickets: Tickets;
  recorder: Recorder;
}

/** The only way in which a route gets the session that its path names. */
export async function authorizedSession(
  { callers, access, store }: Api,
  deed: Deed,
  response: Response,
): Promise<{ caller: Caller; session: SessionRecord }> {
  const session = await store.get(sessionIdOf(response.req));
  const caller = await callers.admit(response, deed, { sessionId: session.id });
  await access.assert(caller, deed, session);
  return { caller, session };
}
