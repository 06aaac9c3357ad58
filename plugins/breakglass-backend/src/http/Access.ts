import type { PermissionsService } from '@backstage/backend-plugin-api';
import {
  AuthorizeResult,
  type AuthorizePermissionRequest,
} from '@backstage/plugin-permission-common';
import {
  requestPermission,
  selfPermission,
  auditPermission,
  adminPermission,
} from '@tower/plugin-breakglass-common';
import {
  BreakglassError,
  isPassing,
  messageOf,
  sessionActions,
  type SessionAction,
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import { seconds, within } from '../clock';
import type { SessionRecord } from '../sessions/record';
import type { VisibilityScope } from '../sessions/visibility';
import type { App, Directory } from '../targets/Directory';
import {
  asOnCall,
  forNonMember,
  whyNotGlassBreaker,
  whyNotRequester,
} from '../targets/ownership';
import { whyHooksRefuse, type RequestHooks } from '../targets/RequestHooks';
import type { Caller } from './Callers';
import {
  isTimely,
  permissionFor,
  survivesOutage,
  whyLockedOut,
  whyNot,
  type AnyAction,
  type Action,
} from './rules';

type Refusal = BreakglassError | undefined;

interface Ask {
  action: Action;
  session: SessionRecord;
}

const notAllowed = (why: string) => new BreakglassError('not-allowed', why);

/** Both checks, always together: the product's own rules, then Backstage's permission policy. */
export class Access {
  constructor(
    private readonly permissions: PermissionsService,
    private readonly directory: Directory,
    private readonly hooks: RequestHooks,
  ) {}

  /** The app, if the caller may ask for sessions on it, and the caller as they count there. */
  async app(
    caller: Caller,
    entityRef: string,
    purpose: 'display' | 'request',
  ): Promise<{ app: App; requester: Caller; onCall: Verdict[] }> {
    const app = await this.directory.app(entityRef);
    const onCall = await (purpose === 'request'
      ? this.hooks.onCall(caller, app)
      : this.hooks.recentlyOnCall(caller, app));
    const requester = asOnCall(caller, onCall);
    const [refusal, outage] = [
      whyNotRequester(requester, app),
      whyHooksRefuse(onCall),
    ];
    // An owner's pages need no word from a hook.
    if (outage && (refusal || purpose === 'request')) throw outage;
    if (refusal) throw refusal;
    await this.assertPermitted(caller, 'request', {
      permission: requestPermission,
      resourceRef: app.ref,
    });
    return { app, requester, onCall };
  }

  /** Why the caller may not break the glass on an app on which they may ask. */
  async whyNotGlass(caller: Caller, app: App): Promise<Refusal> {
    const unentitled = whyNotGlassBreaker(caller, app);
    if (unentitled) return unentitled;
    const [refusal] = await this.askPolicy(caller, [
      { permission: selfPermission, resourceRef: app.ref },
    ]);
    return refusal;
  }

  async assertAdmin(caller: Caller, action: AnyAction): Promise<void> {
    if (!caller.isAdmin)
      throw notAllowed(
        forNonMember(
          caller,
          `Only an admin can ${action === 'survey' ? 'survey the namespaces' : 'see and change locks'}.`,
        ),
      );
    await this.assertPermitted(caller, action, { permission: adminPermission });
  }

  async assertAuditor(caller: Caller, action: AnyAction): Promise<void> {
    if (!caller.isAdmin && !caller.isAuditor)
      throw notAllowed(
        forNonMember(
          caller,
          'Only admins and auditors can read the audit trail and the report.',
        ),
      );
    await this.assertPermitted(caller, action, { permission: auditPermission });
  }

  /** Narrows a query, perhaps for one requester's sessions, to what the caller might see. `actions` then decides. */
  async visibleTo(
    caller: Caller,
    requester?: string,
  ): Promise<VisibilityScope | undefined> {
    if (caller.isAdmin || caller.isAuditor) return undefined;
    return caller.lock || requester === caller.ref
      ? { requester: caller.ref, entityRefs: [] }
      : this.visibilityScope(caller);
  }

  async visibilityScope(caller: Caller): Promise<VisibilityScope> {
    if (caller.outages.catalog) throw caller.outages.catalog;
    return {
      requester: caller.ref,
      entityRefs: await this.directory.ownedBy(caller),
    };
  }

  async assert(
    caller: Caller,
    action: Action,
    session: SessionRecord,
  ): Promise<void> {
    const [refusal] = await this.decide(caller, [{ action, session }]);
    if (refusal) throw refusal;
  }

  /** For each session that the caller may see, by id: what else they can do to it now. */
  async actions(
    caller: Caller,
    sessions: SessionRecord[],
  ): Promise<Map<string, SessionAction[]>> {
    const asks = sessions.flatMap(session =>
      [
        'see' as const,
        ...sessionActions.filter(action => isTimely(action, session)),
      ].map(action => ({ action, session })),
    );
    const refusals = await this.decide(caller, asks);

    const actions = new Map<string, SessionAction[]>();
    for (const [index, { action, session }] of asks.entries()) {
      const refusal = refusals[index];
      // A list that an outage had thinned would pass for the whole.
      if (refusal && action === 'see' && isPassing(refusal)) throw refusal;
      if (refusal) continue;
      if (action === 'see') actions.set(session.id, []);
      else actions.get(session.id)?.push(action);
    }
    return actions;
  }

  private async decide(caller: Caller, asks: Ask[]): Promise<Refusal[]> {
    const refusals = await this.askRules(caller, asks);
    const open = [...asks.entries()].filter(([index]) => !refusals[index]);
    const answers = await this.askPolicy(
      caller,
      open.map(([, { action, session }]) =>
        permissionFor(caller, action, session),
      ),
    );
    for (const [at, [index, { action, session }]] of open.entries())
      refusals[index] = unlessExcused(answers[at], caller, action, session);
    return refusals;
  }

  private async askRules(caller: Caller, asks: Ask[]): Promise<Refusal[]> {
    const { outages } = caller;
    const apps = asks.map(({ session }) => session.entityRef);
    const owners =
      outages.catalog ??
      (await this.directory
        .owners(apps)
        .catch((error: BreakglassError) => (outages.catalog = error)));
    // An error takes long to make, and a list has many refusals for few reasons.
    const refusals = new Map<string, BreakglassError>();
    return asks.map(({ action, session }) => {
      const lock = whyLockedOut(caller, action);
      if (lock) return lock;
      if (!(owners instanceof Map))
        return unlessExcused(owners, caller, action, session);
      const why = whyNot(
        caller,
        action,
        session,
        owners.get(session.entityRef) ?? [],
      );
      if (why && !refusals.has(why)) refusals.set(why, notAllowed(why));
      return why ? refusals.get(why) : undefined;
    });
  }

  private async assertPermitted(
    caller: Caller,
    action: AnyAction,
    request: AuthorizePermissionRequest,
  ): Promise<void> {
    const [answer] = await this.askPolicy(caller, [request]);
    const refusal = unlessExcused(answer, caller, action);
    if (refusal) throw refusal;
  }

  private async askPolicy(
    { credentials, outages }: Caller,
    requests: AuthorizePermissionRequest[],
  ): Promise<Refusal[]> {
    // The permission backend takes at most 100 kB of questions at a time.
    const batch = 200;
    const results: AuthorizeResult[] = [];
    while (results.length < requests.length && !outages.policy) {
      const some = requests.slice(results.length, results.length + batch);
      try {
        const decisions = await within(
          10 * seconds,
          this.permissions.authorize(some, { credentials }),
        );
        results.push(...some.map((_, index) => decisions[index].result));
      } catch (error) {
        outages.policy = new BreakglassError(
          'portal-unavailable',
          `The permission backend did not answer: ${messageOf(error)}`,
        );
      }
    }
    return requests.map(({ permission }, index) => {
      if (index >= results.length) return outages.policy;
      return results[index] === AuthorizeResult.ALLOW
        ? undefined
        : notAllowed(
            `The portal's permission policy denies you ${permission.name}.`,
          );
    });
  }
}

function unlessExcused(
  refusal: Refusal,
  caller: Caller,
  action: AnyAction,
  session?: SessionRecord,
): Refusal {
  return refusal &&
    isPassing(refusal) &&
    survivesOutage(caller, action, session)
    ? undefined
    : refusal;
}
