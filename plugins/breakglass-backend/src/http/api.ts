import type { LoggerService } from '@backstage/backend-plugin-api';
import type { Response } from 'express';
import type { Glass } from '../actions/Glass';
import type { Locks } from '../actions/Locks';
import type { Logs } from '../actions/Logs';
import type { Quarantines } from '../actions/Quarantines';
import type { Requests } from '../actions/Requests';
import type { Reviews } from '../actions/Reviews';
import type { SessionActions } from '../actions/SessionActions';
import type { Streams } from '../actions/Streams';
import type { Anchor } from '../anchor/Anchor';
import type { AuditChain } from '../audit/AuditChain';
import type { AuditLog } from '../audit/AuditLog';
import type { Documents } from '../bucket/Documents';
import type { Clock } from '../clock';
import type { Anchoring } from '../evidence/Anchoring';
import type { AuditHeads } from '../evidence/AuditHeads';
import type { ActivityReader } from '../recording/ActivityReader';
import type { Recorder } from '../recording/Recorder';
import type { Indexer } from '../search/Indexer';
import type { SearchIndex } from '../search/SearchIndex';
import type { SessionRecord } from '../sessions/record';
import type { SessionStore } from '../sessions/SessionStore';
import type { TicketStore } from '../sessions/TicketStore';
import type { Settings } from '../settings';
import type { ApproverSurvey } from '../survey/ApproverSurvey';
import type { NamespaceSurvey } from '../survey/NamespaceSurvey';
import type { Directory } from '../targets/Directory';
import type { Environments } from '../targets/Environments';
import type { Targets } from '../targets/Targets';
import type { Access } from './Access';
import type { Caller, Callers } from './Callers';
import { sessionIdOf } from './parse';
import type { Action } from './rules';

/** What the routes call. */
export interface Api {
  settings: Settings;
  appUrl: string;
  clock: Clock;
  logger: LoggerService;
  callers: Callers;
  access: Access;
  audit: AuditLog;
  directory: Directory;
  targets: Targets;
  environments: Environments;
  requests: Requests;
  sessions: SessionActions;
  glass: Glass;
  reviews: Reviews;
  quarantines: Quarantines;
  locks: Locks;
  logs: Logs;
  streams: Streams;
  store: SessionStore;
  tickets: TicketStore;
  recorder: Recorder;
  activity: ActivityReader;
  anchor: Anchor;
  anchoring: Anchoring;
  documents: Documents;
  chain: AuditChain;
  heads: AuditHeads;
  index: SearchIndex;
  indexer: Indexer;
  approverSurvey: ApproverSurvey;
  namespaceSurvey: NamespaceSurvey;
}

/** The only way in which a route gets the session that its path names. */
export async function authorizedSession(
  { callers, access, store }: Api,
  action: Action,
  response: Response,
): Promise<{ caller: Caller; session: SessionRecord }> {
  const session = await store.get(sessionIdOf(response.req));
  const caller = await callers.admit(response, action, {
    sessionId: session.id,
  });
  await access.assert(caller, action, session);
  return { caller, session };
}
