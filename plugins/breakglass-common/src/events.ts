import type { Transition } from './states';

export type AuditEventType =
  | Transition
  | 'request'
  | 'alarm'
  | 'refusal'
  | 'attach'
  | 'play'
  | 'download'
  | 'view'
  | 'search'
  | 'seal'
  | 'anchor'
  | 'quarantine'
  | 'takeover'
  | 'review'
  | 'review-reminder'
  | 'review-escalation'
  | 'drift'
  | 'drift-cleared'
  | 'proxy-open'
  | 'lock'
  | 'unlock';

/** An item of `GET /sessions/:id/events`, which lists them oldest first. */
export interface SessionEvent {
  at: string;
  type: AuditEventType;
  /** Absent where a clock or the portal acted. */
  actor?: string;
  details: Record<string, unknown>;
}

export interface SessionEventPage {
  items: SessionEvent[];
  nextCursor?: string;
}
