import type { Transition } from './states';

export type AuditEventType =
  | Transition
  | 'request'
  | 'alarm'
  | 'refusal'
  | 'attach'
  | 'logs'
  | 'run'
  | 'file-download'
  | 'forward'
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
