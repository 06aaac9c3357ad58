// Who may do what to a session. Backstage's permission policy can narrow this, and never widen it.
import type { AuthorizePermissionRequest } from '@backstage/plugin-permission-common';
import {
  adminPermission,
  allows,
  approvePermission,
  displayName,
  isFinal,
  isSensitive,
  readPermission,
  requestPermission,
  reviewPermission,
  terminatePermission,
  type BreakglassError,
  type SessionAction,
} from '@tower/plugin-breakglass-common/internal';
import { whyNotEntitled } from '../sessions/entitlement';
import {
  approverOf,
  isReviewDue,
  type SessionRecord,
} from '../sessions/record';
import type { Person } from '../targets/Directory';
import { owns, type Ownership } from '../targets/standing';

export type Deed = SessionAction | 'see';

/** Every route names one of these. */
export type AnyDeed =
  | Deed
  | 'request'
  | 'break the glass'
  | 'list targets'
  | 'search'
  | 'read the audit trail'
  | 'report'
  | 'export'
  | 'list locks'
  | 'lock'
  | 'unlock';

/** A locked person can only see their own sessions, which tell them why these ended. */
export function whyLockedOut(
  { lock }: { lock?: BreakglassError },
  deed: AnyDeed,
): BreakglassError | undefined {
  return deed === 'see' ? undefined : lock;
}

/** What goes on while the catalog or the permission backend is down: finding a session, stopping it, and going back to one's own. */
export function survivesOutage(
  person: Person,
  deed: AnyDeed,
  session?: SessionRecord,
): boolean {
  const isRequester = !session || person.ref === session.requester;
  switch (deed) {
    case 'attach':
      return isRequester;
    case 'see':
    case 'cancel':
    case 'end':
      return isRequester || person.isAdmin;
    case 'list locks':
    case 'lock':
      return person.isAdmin;
    default:
      return false;
  }
}

const verbs: Partial<Record<Deed, string>> = {
  attach: 'attach to',
  attest: 'sign in for',
};

/** `owners` are the app's, as the catalog has them now. */
export function whyNot(
  person: Person,
  deed: Deed,
  session: SessionRecord,
  owners: string[],
): string | undefined {
  const isRequester = person.ref === session.requester;
  const app = {
    ref: session.entityRef,
    owners,
    pinnedOwner: session.pinnedOwner,
  };
  const maySee = isRequester || person.isAuditor || owns(person, app);
  if (!maySee)
    return "A session is open only to its requester, the app's owners, admins and auditors.";

  switch (deed) {
    case 'see':
      return undefined;
    case 'quarantine':
      return person.isAdmin
        ? undefined
        : 'Only an admin can quarantine a recording.';
    case 'play':
      if (session.quarantine && !person.isAdmin)
        return 'This recording is quarantined, so only admins can open it.';
      return !isSensitive(session) || mayPlaySensitive(person, session, app)
        ? undefined
        : 'This session had process or volume access, so its recording is open only to admins and to its requester, approver and reviewer.';
    case 'approve':
    case 'deny':
    case 'review':
      if (isRequester) return `Nobody can ${deed} their own session.`;
      return owns(person, app)
        ? undefined
        : `Only an owner of ${displayName(app.ref)} or an admin can ${deed} a session.`;
    case 'cancel':
    case 'end':
      return isRequester || person.isAdmin
        ? undefined
        : `Only the requester or an admin can ${deed} a session.`;
    default:
      if (!isRequester)
        return `Only the requester can ${verbs[deed] ?? deed} a session.`;
      return whyNotEntitled(person, session, owners);
  }
}

function mayPlaySensitive(
  person: Person,
  session: SessionRecord,
  app: Ownership,
): boolean {
  const involved = [session.requester, approverOf(session), session.review?.by];
  return (
    person.isAdmin ||
    involved.includes(person.ref) ||
    (isReviewDue(session) && owns(person, app))
  );
}

export function permissionFor(
  person: Person,
  deed: Deed,
  session: SessionRecord,
): AuthorizePermissionRequest {
  if (
    deed === 'attest' ||
    deed === 'start' ||
    deed === 'attach' ||
    deed === 'extend'
  ) {
    return { permission: requestPermission, resourceRef: session.entityRef };
  }
  if (deed === 'approve' || deed === 'deny')
    return { permission: approvePermission, resourceRef: session.id };
  if (deed === 'review')
    return { permission: reviewPermission, resourceRef: session.id };
  if (deed === 'quarantine') return { permission: adminPermission };
  const stopsAnother =
    (deed === 'end' || deed === 'cancel') && person.ref !== session.requester;
  return {
    permission: stopsAnother ? terminatePermission : readPermission,
    resourceRef: session.id,
  };
}

/** Whether the session's state has a use for the action, whoever asks. */
export function isTimely(
  action: SessionAction,
  session: SessionRecord,
): boolean {
  switch (action) {
    case 'attach':
      return session.state === 'starting' || session.state === 'active';
    case 'extend':
      return allows(session.state, action) && session.extendsTo !== undefined;
    case 'play':
      return session.sealed !== undefined;
    case 'quarantine':
      return Boolean(session.bucket ?? session.sealed) && !session.quarantine;
    case 'review':
      return isReviewDue(session) && isFinal(session.state);
    default:
      return allows(session.state, action);
  }
}
