// What people are told, in words that every channel shares.
import {
  displayName,
  isSensitive,
  listed,
  sessionPath,
  viaText,
  type AuditEventType,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import type { AuditEvent } from '../audit/AuditLog';
import { NotYetError } from '../database/JobQueue';
import type { SessionRecord } from '../sessions/record';

/** What was asked for. An alarm has one even if no session came of it. */
export type Subject = Terms &
  Pick<
    SessionRecord,
    | 'requester'
    | 'via'
    | 'entityRef'
    | 'cluster'
    | 'namespace'
    | 'pod'
    | 'reason'
    | 'incidentUrl'
    | 'pinnedOwner'
    | 'approval'
    | 'decision'
    | 'replaces'
    | 'added'
  >;

export interface Message {
  /** The same on every attempt to deliver it. */
  id: string;
  at: number;
  event: AuditEvent;
  /** Absent for a fault of the installation, which is about no session. */
  subject?: Subject;
}

/** Delivers a message, or throws. */
export type Channel = (message: Message) => Promise<void>;

/** A channel that this portal does not have, by all appearances. */
export class AbsentChannelError extends NotYetError {}

export type Audience =
  'everyone' | 'approvers' | 'admins' | 'requester' | 'involved';

interface Topic {
  audience: Audience;
  severity: 'normal' | 'high' | 'critical';
  title(words: {
    actor: string;
    requester: string;
    place: string;
    verdict: unknown;
    isForMore: boolean;
  }): string;
}

const asking: Topic = {
  audience: 'approvers',
  severity: 'high',
  title: ({ requester, place, isForMore }) =>
    `${requester} asks ${isForMore ? 'for more in their session on' : 'to debug'} ${place}`,
};

const topics: Partial<Record<AuditEventType, Topic>> = {
  request: asking,
  // A request that needs a proof can be answered only from here on.
  attest: asking,
  approve: {
    audience: 'requester',
    severity: 'high',
    title: ({ actor, place }) => `${actor} approved debugging ${place}`,
  },
  deny: {
    audience: 'requester',
    severity: 'high',
    title: ({ actor, place }) => `${actor} denied debugging ${place}`,
  },
  cancel: {
    audience: 'involved',
    severity: 'high',
    title: ({ actor, requester, place }) =>
      `${actor} cancelled ${requester}'s request to debug ${place}`,
  },
  lapse: {
    audience: 'requester',
    severity: 'normal',
    title: ({ place }) => `The request to debug ${place} lapsed`,
  },
  alarm: {
    audience: 'everyone',
    severity: 'critical',
    title: ({ requester, place }) =>
      `${requester} is breaking the glass on ${place}`,
  },
  'review-reminder': {
    audience: 'approvers',
    severity: 'high',
    title: ({ requester, place }) =>
      `The glass that ${requester} broke on ${place} waits for a review`,
  },
  'review-escalation': {
    audience: 'admins',
    severity: 'critical',
    title: ({ requester, place }) =>
      `Nobody has reviewed the glass that ${requester} broke on ${place}`,
  },
  review: {
    audience: 'admins',
    severity: 'high',
    title: ({ actor, requester, place, verdict }) =>
      `${actor} ${verdict === 'ok' ? 'signed off' : 'has a concern about'} the glass that ${requester} broke on ${place}`,
  },
};

export function isAnnounced({ type, actor, details }: AuditEvent): boolean {
  // A requester's own has no details, and one that Start makes has no actor: each is there to see it.
  if (type === 'cancel') return Boolean(actor && details);
  if (type === 'drift' || type === 'proxy-open') return true;
  return (
    type in topics && (type !== 'request' || details?.state === 'requested')
  );
}

function wordingOfDrift({ details = {} }: AuditEvent) {
  const problems = [details.problems].flat().join('.\n');
  const cluster = printable(String(details.cluster));
  const [title, remedy] = details.namespaces
    ? [
        `Namespaces are less protected in cluster ${cluster}`,
        "The cluster's audit log says who changed them.",
      ]
    : [
        `Break-glass's roles or policies have changed in cluster ${cluster}`,
        '"breakglass doctor" says how to put it right.',
      ];
  return {
    audience: 'admins' as const,
    severity: 'critical' as const,
    title,
    text: printable(
      `${problems}.\nIf nobody meant this, treat it as an incident. ${remedy}`,
    ),
    path: '/breakglass',
  };
}

function wordingOfOpenProxy({ details = {} }: AuditEvent) {
  return {
    audience: 'admins' as const,
    severity: 'critical' as const,
    title: `${printable(displayName(String(details.user)))} can borrow break-glass's identity`,
    text: printable(
      `They are allowed kubernetes.proxy, and break-glass shares the Kubernetes plugin's credential in: ${[details.clusters].flat().join(', ')}.\nDeny that permission to everyone, or give break-glass a credential of its own. The backend's log names any others.`,
    ),
    path: '/breakglass',
  };
}

export function wordingOf({ event, subject }: Message) {
  if (event.type === 'proxy-open') return wordingOfOpenProxy(event);
  if (!subject) return wordingOfDrift(event);
  const { audience, severity, title } = topics[event.type]!;
  const { mode, minutes, reason, requester, entityRef, namespace, cluster } =
    subject;
  const place = `${displayName(entityRef)} in ${printable(cluster)}/${namespace}`;
  const widening = listed([
    ...(subject.processControl ? ['process control'] : []),
    ...(subject.downloads ? ['downloads'] : []),
    ...(subject.forwarding ? ['forwarding'] : []),
  ]);
  const terms = `${isSensitive(subject) ? 'Sensitive ' : ''}${mode} session${widening && ` with ${widening}`}, ${minutes} minutes.${subject.via === 'action' ? ` Asked ${viaText.action}.` : ''}`;
  const added = subject.added ? ` It adds ${listed(subject.added)}.` : '';
  const { note, verdict, message, detail } = event.details ?? {};
  const cause = event.type === 'cancel' ? `${message ?? detail}\n` : '';
  return {
    audience,
    severity,
    title: title({
      actor: displayName(event.actor ?? ''),
      requester: displayName(requester),
      place,
      verdict,
      isForMore: subject.replaces !== undefined,
    }),
    text: printable(
      note
        ? `Note: ${note}`
        : `${cause}${terms[0].toUpperCase()}${terms.slice(1)}${added} Reason: ${reason}`,
    ),
    path: sessionPath(event.sessionId!),
  };
}

/** Escape codes and direction overrides are shown as their code points, wherever the text is printed. */
function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
      char => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}
