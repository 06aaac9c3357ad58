import {
  auditQuerySchema,
  evidenceQuerySchema,
  exportQuerySchema,
  fileQuerySchema,
  logsQuerySchema,
  pageQuerySchema,
  reportQuerySchema,
  sessionQuerySchema,
  surveyQuerySchema,
  targetsQuerySchema,
} from '@tower/plugin-breakglass-common/internal';
import type { z } from 'zod';
import type { ComponentName } from './components';

export interface Answer {
  description: string;
  json?: ComponentName;
  /** The media type of a body that is not JSON. */
  file?: string;
}

export interface Operation {
  method: 'get' | 'post' | 'delete';
  path: string;
  id: string;
  summary: string;
  query?: z.ZodObject;
  headers?: string[];
  body?: ComponentName;
  /** By status. Any operation can also answer with a failure. */
  responses: Record<number, Answer | 'Session'>;
}

/** Every route, with the schemas that it parses with and answers by. After a change, run `yarn openapi`. */
export const operations: Operation[] = [
  {
    method: 'get',
    path: '/targets',
    id: 'listTargets',
    summary: "A component's environments, with their tiers and pods",
    query: targetsQuerySchema,
    responses: {
      200: {
        description: 'The environments in every cluster that answered',
        json: 'Targets',
      },
    },
  },
  {
    method: 'get',
    path: '/survey',
    id: 'surveyNamespaces',
    summary: 'For admins: what each namespace is to break-glass, or could be',
    query: surveyQuerySchema,
    responses: {
      200: {
        description:
          "The namespaces of every cluster that answered, apart from the platform's own",
        json: 'Survey',
      },
    },
  },
  {
    method: 'post',
    path: '/preview',
    id: 'previewSession',
    summary: 'What a request with these choices would get',
    body: 'Choices',
    responses: { 200: { description: 'Nothing is stored', json: 'Preview' } },
  },
  {
    method: 'post',
    path: '/sessions',
    id: 'requestSession',
    summary: 'Ask for a session',
    body: 'SessionRequest',
    responses: { 201: 'Session' },
  },
  {
    method: 'get',
    path: '/sessions',
    id: 'listSessions',
    summary: 'The sessions that the caller may see, newest first',
    query: sessionQuerySchema,
    responses: {
      200: {
        description: 'A page may be short and still have a next one',
        json: 'SessionPage',
      },
    },
  },
  {
    method: 'get',
    path: '/attention',
    id: 'getAttention',
    summary:
      "The last week's unanswered requests, and the apps with few approvers",
    responses: {
      200: {
        description:
          'Of the sessions that the caller may see, and the apps that they own. Admins and auditors get all',
        json: 'Attention',
      },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}',
    id: 'getSession',
    summary: 'One session',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/attest',
    id: 'attestSession',
    summary: "Hand in the requester's sign-in, which ends `unproved`",
    body: 'AttestRequest',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/approve',
    id: 'approveSession',
    summary: "Approve another person's request",
    body: 'Approval',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/deny',
    id: 'denySession',
    summary: "Deny another person's request",
    body: 'Decision',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/review',
    id: 'reviewSession',
    summary: 'Record a verdict on a broken glass, after playing its recording',
    body: 'Review',
    responses: { 200: 'Session' },
  },
  {
    method: 'get',
    path: '/sessions/{id}/events',
    id: 'listSessionEvents',
    summary: "A session's audit events, oldest first",
    query: pageQuerySchema,
    responses: { 200: { description: 'A page of events', json: 'EventPage' } },
  },
  {
    method: 'post',
    path: '/sessions/{id}/cancel',
    id: 'cancelSession',
    summary: 'Withdraw a session that has not started',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/start',
    id: 'startSession',
    summary:
      "Start an approved session. It answers once the recording's header is stored",
    body: 'StartRequest',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/extend',
    id: 'extendSession',
    summary: 'Move the end to extendsTo, once',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/end',
    id: 'endSession',
    summary: 'End a session. It answers before the cleanup is done',
    body: 'EndRequest',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/sessions/{id}/ticket',
    id: 'issueTicket',
    summary: 'A ticket for one WebSocket: a terminal or a stream',
    responses: {
      200: { description: 'It works once, for 30 seconds', json: 'Ticket' },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/logs',
    id: 'getLogs',
    summary:
      "The end of the target container's log, for the requester of an active session. Each read is audited",
    query: logsQuerySchema,
    responses: {
      200: { description: 'By default at most 1 MiB', file: 'text/plain' },
    },
  },
  {
    method: 'post',
    path: '/sessions/{id}/run',
    id: 'runCommand',
    summary:
      'Run one recorded command with no terminal, for the requester of an active session',
    body: 'RunRequest',
    responses: {
      200: { description: 'It has ended, or was stopped', json: 'RunResult' },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/file',
    id: 'downloadFile',
    summary:
      'A file that the shell can read, for the requester of an active session with `downloads`',
    query: fileQuerySchema,
    headers: ['Range', 'If-Range'],
    responses: {
      200: { description: 'The whole file', file: 'application/octet-stream' },
      206: { description: 'The rest of it', file: 'application/octet-stream' },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/recording',
    id: 'getRecording',
    summary:
      'The sealed asciicast v2 file. A range is audited as a play, and the whole file as a download',
    headers: ['Range'],
    responses: {
      200: { description: 'The whole file', file: 'application/x-asciicast' },
      206: { description: 'One range of it', file: 'application/x-asciicast' },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/manifest',
    id: 'getManifest',
    summary: 'The manifest and both bundles, as their exact text',
    responses: {
      200: {
        description: 'A bundle is absent until the file is anchored',
        json: 'SignedManifest',
      },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/evidence',
    id: 'getEvidence',
    summary: 'The recording, the manifest and their bundles',
    query: evidenceQuerySchema,
    responses: { 200: { description: 'An archive', file: 'application/gzip' } },
  },
  {
    method: 'get',
    path: '/sessions/{id}/transcript',
    id: 'getTranscript',
    summary: 'The text that the terminal showed',
    responses: {
      200: {
        description: 'It is made from the recording, and is not signed',
        file: 'text/plain',
      },
    },
  },
  {
    method: 'get',
    path: '/sessions/{id}/commands',
    id: 'listCommands',
    summary: 'The commands, as they were echoed',
    responses: { 200: { description: 'Oldest first', json: 'Commands' } },
  },
  {
    method: 'get',
    path: '/sessions/{id}/activity',
    id: 'listActivity',
    summary:
      'The programs, connections and refusals, as the kernel reported them',
    query: pageQuerySchema,
    responses: { 200: { description: 'Oldest first', json: 'ActivityPage' } },
  },
  {
    method: 'get',
    path: '/sessions/{id}/activity/summary',
    id: 'summarizeActivity',
    summary: 'The activity, counted',
    responses: {
      200: { description: 'For a review', json: 'ActivitySummary' },
    },
  },
  {
    method: 'post',
    path: '/sessions/{id}/quarantine',
    id: 'quarantineRecording',
    summary: 'Close a recording to all but admins, and drop it from the index',
    body: 'QuarantineRequest',
    responses: { 200: 'Session' },
  },
  {
    method: 'post',
    path: '/search',
    id: 'searchByBody',
    summary:
      'Lines that hold each word of q, in the recordings that the caller could play',
    body: 'SearchRequest',
    responses: { 200: { description: 'Newest first', json: 'SearchPage' } },
  },
  {
    method: 'get',
    path: '/trust',
    id: 'getTrust',
    summary: 'Every anchor key and log that the portal has used',
    responses: { 200: { description: 'For a verifier to pin', json: 'Trust' } },
  },
  {
    method: 'get',
    path: '/audit',
    id: 'listAuditEvents',
    summary: 'The audit chain',
    query: auditQuerySchema,
    responses: { 200: { description: 'Newest first', json: 'AuditPage' } },
  },
  {
    method: 'get',
    path: '/report',
    id: 'getReport',
    summary: "A quarter's report",
    query: reportQuerySchema,
    responses: {
      200: {
        description: 'Of the sessions that were asked for in the quarter',
        json: 'Report',
        file: 'text/csv',
      },
    },
  },
  {
    method: 'get',
    path: '/export',
    id: 'getExport',
    summary: "A quarter's audit chain and manifests",
    query: exportQuerySchema,
    responses: { 200: { description: 'An archive', file: 'application/gzip' } },
  },
  {
    method: 'get',
    path: '/locks',
    id: 'listLocks',
    summary: 'The locks in force',
    responses: { 200: { description: 'Newest first', json: 'LockList' } },
  },
  {
    method: 'post',
    path: '/locks',
    id: 'addLock',
    summary: 'Lock a user, an app or a cluster, and stop its open sessions',
    body: 'LockRequest',
    responses: { 201: { description: 'The lock', json: 'Lock' } },
  },
  {
    method: 'delete',
    path: '/locks/{id}',
    id: 'liftLock',
    summary: 'Lift a lock',
    responses: { 204: { description: 'It is lifted' } },
  },
];
