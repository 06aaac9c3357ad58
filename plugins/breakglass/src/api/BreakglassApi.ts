import { createApiRef } from '@backstage/core-plugin-api';
import type {
  Approval,
  ActivitySummary,
  AuditPage,
  AuditQuery,
  Commands,
  Decision,
  EndRequest,
  Lock,
  LockRequest,
  LogsQuery,
  Preview,
  PreviewRequest,
  Quarantine,
  Report,
  Review,
  SearchPage,
  SearchQuery,
  Session,
  SessionEventPage,
  SessionPage,
  SessionQuery,
  SessionRequest,
  SignedManifest,
  Targets,
  TerminalSize,
  Trust,
} from '@tower/plugin-breakglass-common/internal';

/** Where to open one terminal socket. The ticket in `protocols` works once. */
export interface SocketAddress {
  url: string;
  protocols: string[];
}

/** A run of a file's bytes, as the portal sent it. */
export interface FileRange {
  content: Uint8Array;
  /** The whole file's length, where the browser is allowed to read that header. */
  fileBytes?: number;
}

/** A refusal by the backend rejects with a `BreakglassError`. */
export interface BreakglassApi {
  targets(entityRef: string): Promise<Targets>;
  preview(request: PreviewRequest): Promise<Preview>;
  request(request: SessionRequest): Promise<Session>;
  sessions(query: SessionQuery): Promise<SessionPage>;
  session(id: string): Promise<Session>;
  events(id: string, cursor?: string): Promise<SessionEventPage>;
  attest(id: string, token: string): Promise<Session>;
  approve(id: string, approval: Approval): Promise<Session>;
  deny(id: string, decision: Decision): Promise<Session>;
  review(id: string, review: Review): Promise<Session>;
  locks(): Promise<Lock[]>;
  lock(request: LockRequest): Promise<Lock>;
  unlock(id: string): Promise<void>;
  cancel(id: string): Promise<Session>;
  start(id: string, size?: TerminalSize): Promise<Session>;
  extend(id: string): Promise<Session>;
  end(id: string, request: EndRequest): Promise<Session>;
  terminal(id: string, offset: number): Promise<SocketAddress>;
  logs(id: string, query: LogsQuery): Promise<string>;
  recording(
    id: string,
    signal: AbortSignal,
  ): Promise<AsyncIterable<Uint8Array>>;
  recordingRange(id: string, offset: number, bytes: number): Promise<FileRange>;
  manifest(id: string): Promise<SignedManifest>;
  trust(): Promise<Trust>;
  /** As the server sent it, with the identity provider's keys. */
  trustFile(): Promise<Blob>;
  activitySummary(id: string): Promise<ActivitySummary>;
  commands(id: string): Promise<Commands>;
  transcript(
    id: string,
    signal?: AbortSignal,
  ): Promise<AsyncIterable<Uint8Array>>;
  archive(id: string, options: { manifestOnly: boolean }): Promise<Blob>;
  quarantine(id: string, quarantine: Quarantine): Promise<Session>;
  search(query: SearchQuery): Promise<SearchPage>;
  audit(query: AuditQuery): Promise<AuditPage>;
  report(quarter: string): Promise<Report>;
  reportFile(quarter: string, format: 'csv' | 'json'): Promise<Blob>;
  quarterExport(quarter: string): Promise<Blob>;
}

export const breakglassApiRef = createApiRef<BreakglassApi>({
  id: 'plugin.breakglass.service',
});
