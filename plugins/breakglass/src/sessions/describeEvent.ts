import {
  endReasons,
  endReasonText,
  type SessionEvent,
} from '@tower/plugin-breakglass-common/internal';
import { shortName } from './names';

/** An event as a sentence. */
export function describeEvent({ type, actor, details }: SessionEvent): string {
  return sentences(actor, details)[type];
}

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
    start: `${who} started it.`,
    activate: 'The shell was ready.',
    attach: `${who} opened the terminal.`,
    extend: `${who} extended it.`,
    takeover: 'A backend took the session over.',
    end: actor ? `${who} ended it.` : describeStop(details.reason),
    seal: 'The recording was sealed.',
    anchor:
      'The recording and its manifest were signed and entered in the log.',
    download: `${who} downloaded evidence.`,
    search: `${who} searched the recordings.`,
    quarantine: `${who} quarantined the recording.`,
    finish: 'The cleanup was done.',
    fail: 'The failed start was cleaned up.',
    view: `${who} looked at the report.`,
    reopen: 'The start failed for a passing cause, so it could be tried again.',
    play: `${who} opened the recording.`,
    refusal: `${who} tried to ${details.deed === 'attest' ? 'sign in for' : String(details.deed)} it, and was refused.`,
    review: `${who} ${details.verdict === 'ok' ? 'signed off' : 'raised a concern'}${details.unplayed ? ', without having played the recording' : ''}.`,
    'review-reminder': 'A reminder of the review was raised.',
    'review-escalation': 'The overdue review was escalated.',
    drift: `The roles or policies of cluster ${String(details.cluster)} changed.`,
    'drift-cleared': `The roles and policies of cluster ${String(details.cluster)} are as rendered again.`,
    'proxy-open': `${String(details.user)} can borrow break-glass's identity through the Kubernetes proxy.`,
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
