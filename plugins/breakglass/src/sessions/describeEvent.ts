import {
  endReasons,
  endReasonText,
  formatBytes,
  type SessionEvent,
} from '@tower/plugin-breakglass-common/internal';
import { shortName } from './names';

/** An event as a sentence. The audit chain may hold a type from a later release. */
export function describeEvent({
  type,
  actor,
  details,
}: Omit<SessionEvent, 'type'> & { type: string }): string | undefined {
  const known: Partial<Record<string, string>> = sentences(actor, details);
  return known[type];
}

const downloads: Partial<Record<string, string>> = {
  recording: 'the recording',
  transcript: 'the transcript',
  manifest: 'the manifest',
  report: 'the report',
  export: "a quarter's manifests and audit chain",
};

const refusedActions: Partial<Record<string, string>> = {
  attest: 'sign in for it',
  attach: 'open its terminal',
  logs: "read its container's log",
  run: 'run a command in it',
  download: 'download a file',
  forward: 'forward a port',
  request: 'ask for a session',
  'break the glass': 'break the glass',
  search: 'search the recordings',
  'read the audit trail': 'read the audit trail',
  report: 'read the report',
  export: 'export a quarter',
  lock: 'add a lock',
  unlock: 'lift a lock',
};

export const eventTypes = Object.keys(sentences(undefined, {})).sort();

function sentences(
  actor: SessionEvent['actor'],
  details: SessionEvent['details'],
): Record<SessionEvent['type'], string> {
  const who = actor ? shortName(actor) : 'The portal';
  return {
    alarm: `${who} broke the glass, which raised the alarm.`,
    request: `${who} asked for the session.`,
    attest: `${who} signed in for it, with a second factor.`,
    'attest-alone': `${who} signed in for the broken glass, with a second factor.`,
    approve: `${who} approved it.`,
    deny: `${who} denied it.`,
    cancel: `${who} cancelled it.`,
    lapse: 'It lapsed.',
    start: details.askedPod
      ? `${who} started it on ${String(details.pod)}, which had replaced ${String(details.askedPod)}.`
      : `${who} started it.`,
    activate: 'The shell was ready.',
    attach: `${who} opened the terminal.`,
    logs: `${who} read the container's ${details.previous ? 'previous ' : ''}log.`,
    run: `${who} ran commands without a terminal.`,
    'file-download': `${who} ${details.offset ? 'resumed' : 'began'} a download of ${JSON.stringify(details.path)}, ${formatBytes(Number(details.size))}.`,
    forward: `${who} forwarded ${String(details.destination)}.`,
    extend: `${who} extended it.`,
    takeover: 'A backend took the session over.',
    end:
      actor && !details.replacedBy
        ? `${who} ended it.`
        : describeStop(details.reason),
    seal: 'The recording was sealed.',
    anchor:
      'The recording and its manifest were signed and entered in the log.',
    download: `${who} downloaded ${downloads[String(details.what)] ?? 'evidence'}.`,
    search: details.sessions
      ? `${who} searched the recordings.`
      : `${who} saw lines of the recording among the results of a search.`,
    view: `${who} looked at the report.`,
    quarantine: `${who} quarantined the recording.`,
    finish: 'The cleanup was done.',
    fail: 'The failed start was cleaned up.',
    reopen: 'The start failed for a passing cause, so it could be tried again.',
    play: `${who} opened the recording.`,
    refusal: `${who} tried to ${refusedActions[String(details.deed)] ?? `${String(details.deed)} it`}, and was refused.`,
    review: `${who} ${details.verdict === 'ok' ? 'signed off' : 'raised a concern'}${details.unplayed ? ', without having played the recording' : ''}.`,
    'review-reminder': 'A reminder of the review was raised.',
    'review-escalation': 'The overdue review was escalated.',
    drift: details.namespaces
      ? `A namespace of cluster ${String(details.cluster)} now asks for less approval.`
      : `The roles or policies of cluster ${String(details.cluster)} changed.`,
    'drift-cleared': `The roles and policies of cluster ${String(details.cluster)} are as rendered again.`,
    'proxy-open': `${shortName(String(details.user))} can borrow break-glass's identity through the Kubernetes proxy.`,
    lock: `${who} added a lock.`,
    unlock: `${who} lifted a lock.`,
  };
}

/** The note or the cause that came with an event. */
export function remarkOf({ type, details }: SessionEvent): string | undefined {
  const remark =
    type === 'quarantine'
      ? details.reason
      : (details.note ?? details.detail ?? details.message);
  return typeof remark === 'string' ? remark : undefined;
}

function describeStop(given: unknown): string {
  const reason = endReasons.find(known => known === given);
  return reason ? endReasonText[reason] : 'The portal ended it.';
}
