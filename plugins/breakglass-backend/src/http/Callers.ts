import type {
  BackstageCredentials,
  BackstageUserPrincipal,
  HttpAuthService,
  UserInfoService,
} from '@backstage/backend-plugin-api';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import type { Request, Response } from 'express';
import type { Locks } from '../actions/Locks';
import { seconds, within } from '../clock';
import type { ProxyWatch } from '../drift/ProxyWatch';
import type { Directory, Person } from '../targets/Directory';
import { auditRefusal } from './failures';
import {
  survivesOutage,
  whyLockedOut,
  whyNotDelegable,
  type AnyAction,
} from './rules';

export interface Caller extends Person {
  credentials: BackstageCredentials;
  /** Another plugin calls on their behalf, as the actions do. */
  isDelegated?: boolean;
  /** Set for a locked person, who then has no group. */
  lock?: BreakglassError;
  /** What has not answered during this request, and is not waited for again. */
  outages: { catalog?: BreakglassError; policy?: BreakglassError };
}

/** Pages ask these to learn what to offer, so their refusals are not audit events. */
const routine: AnyAction[] = [
  'list targets',
  'list locks',
  'read the audit trail',
];

interface CallersDeps {
  httpAuth: HttpAuthService;
  userInfo: UserInfoService;
  directory: Directory;
  locks: Pick<Locks, 'whyLocked'>;
  proxyWatch: ProxyWatch;
}

/** The only way in which a route learns who calls, and so the one check of whether they may act at all. */
export class Callers {
  constructor(private readonly deps: CallersDeps) {}

  /** Only people act: a service's token is refused. */
  async credentials(
    request: Request,
  ): Promise<BackstageCredentials<BackstageUserPrincipal>> {
    return this.deps.httpAuth.credentials(request, { allow: ['user'] });
  }

  /** `subject` is for the audit event of a refusal, from here or from any later step. */
  async admit(
    response: Response,
    action: AnyAction,
    subject: { sessionId?: string; entityRef?: string } = {},
  ): Promise<Caller> {
    const credentials = await this.credentials(response.req);
    const { userEntityRef } = credentials.principal;
    const ref = userEntityRef.toLowerCase();
    void this.deps.proxyWatch.lookAt(userEntityRef, credentials);
    if (!routine.includes(action))
      auditRefusal(response, { actor: ref, action, ...subject });

    const isDelegated = credentials.principal.actor !== undefined;
    const caller = { ...(await this.identify(ref, credentials)), isDelegated };
    const refusal =
      whyNotDelegable(caller, action) ??
      whyLockedOut(caller, action) ??
      (survivesOutage(caller, action) ? undefined : caller.outages.catalog);
    if (refusal) throw refusal;
    return caller;
  }

  private async identify(
    ref: string,
    credentials: BackstageCredentials,
  ): Promise<Caller> {
    const { directory, locks, userInfo } = this.deps;
    const lock = await locks.whyLocked({ requester: ref });
    if (lock)
      return { ...directory.memberOf(ref, []), credentials, lock, outages: {} };
    try {
      return { ...(await directory.person(ref)), credentials, outages: {} };
    } catch (error) {
      if (!(error instanceof BreakglassError)) throw error;
      // The groups that they had at sign-in. They may be stale, so they serve only for what survives an outage.
      const groups = await within(
        5 * seconds,
        userInfo.getUserInfo(credentials),
      )
        .then(({ ownershipEntityRefs }) => ownershipEntityRefs)
        .catch(() => []);
      return {
        ...directory.memberOf(ref, groups),
        credentials,
        outages: { catalog: error },
      };
    }
  }
}
