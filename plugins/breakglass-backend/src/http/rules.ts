// Who may do what to a session. Backstage's permission policy can narrow this, and never widen it.
import type { AuthorizePermissionRequest } from '@backstage/plugin-permission-common';
import {
  requestPermission,
  readPermission,
  approvePermission,
  reviewPermission,
  terminatePermission,
  adminPermission,
} from '@tower/plugin-breakglass-common';
import {
  allows,
  BreakglassError,
  displayName,
  isFinal,
  isSensitive,
  type SessionAction,
} from '@tower/plugin-breakglass-common/internal';
import { whyNotEntitled } from '../actions/entitlement';
import {
  approverOf,
  isReviewDue,
  type SessionRecord,
} from '../sessions/record';
import type { Person } from '../targets/Directory';
import { forNonMember, owns, type Ownership } from '../targets/ownership';

export type Action = SessionAction | 'see' | 'logs' | 'run' | 'download';

/** Every route names one of these. */
export type AnyAction =
  | Action
  | 'request'
  | 'break the glass'
  | 'list targets'
  | 'survey'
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
  action: AnyAction,
): BreakglassError | undefined {
  return action === 'see' ? undefined : lock;
}

/** These are a person's own word, which no plugin gives for them. */
export function whyNotDelegable(
  { isDelegated }: { isDelegated?: boolean },
  action: AnyAction,
): BreakglassError | undefined {
  return isDelegated &&
    ['approve', 'review', 'break the glass'].includes(action)
    ? new BreakglassError(
        'not-allowed',
        `No agent or plugin can ${action} for you. Do that on the portal's page.`,
      )
    : undefined;
}

/** What goes on while the catalog or the permission backend is down: finding a session, stopping it, and going back to one's own. */
export function survivesOutage(
  person: Person,
  action: AnyAction,
  session?: SessionRecord,
): boolean {
  const isRequester = !session || person.ref === session.requester;
  switch (action) {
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

const verbs: Partial<Record<Action, string>> = {
  attach: 'attach to',
  logs: 'read the log of',
  run: 'run a command in',
  download: 'download from',
  attest: 'sign in for',
};

/** `owners` are the app's, as the catalog has them now. */
export function whyNot(
  person: Person,
  action: Action,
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
    return forNonMember(
      person,
      "A session is open only to its requester, the app's owners, admins and auditors.",
    );

  switch (action) {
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
        : 'This session was sensitive, so its recording is open only to admins and to its requester, approver and reviewer.';
    case 'approve':
    case 'deny':
    case 'review':
      if (isRequester) return `Nobody can ${action} their own session.`;
      return owns(person, app)
        ? undefined
        : forNonMember(
            person,
            `Only an owner of ${displayName(app.ref)} or an admin can ${action} a session.`,
          );
    case 'cancel':
    case 'end':
      return isRequester || person.isAdmin
        ? undefined
        : `Only the requester or an admin can ${action} a session.`;
    default:
      if (!isRequester)
        return `Only the requester can ${verbs[action] ?? action} a session.`;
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
  action: Action,
  session: SessionRecord,
): AuthorizePermissionRequest {
  if (
    action === 'attest' ||
    action === 'start' ||
    action === 'attach' ||
    action === 'logs' ||
    action === 'run' ||
    action === 'download' ||
    action === 'extend'
  ) {
    return { permission: requestPermission, resourceRef: session.entityRef };
  }
  if (action === 'approve' || action === 'deny')
    return { permission: approvePermission, resourceRef: session.id };
  if (action === 'review')
    return { permission: reviewPermission, resourceRef: session.id };
  if (action === 'quarantine') return { permission: adminPermission };
  const stopsAnother =
    (action === 'end' || action === 'cancel') &&
    person.ref !== session.requester;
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
