import type { LoggerService } from '@backstage/backend-plugin-api';
import {
  BreakglassError,
  messageOf,
  onCallRoles,
  textSchema,
  type SessionRequest,
  type Verdict,
} from '@tower/plugin-breakglass-common/internal';
import type {
  HookOptions,
  OnCallQuery,
  RequestHook,
} from '@tower/plugin-breakglass-node';
import { z } from 'zod';
import { seconds, within, type Clock } from '../clock';
import type { App, Person } from './Directory';
import type { Target } from './Targets';

const patienceMs = 5 * seconds;
/** Each open page asks who is on call, again and again. */
const rememberMs = 30 * seconds;

const message = textSchema.trim().min(1).max(2000);
const rolesSchema = z.array(z.enum(onCallRoles));
const answerSchema = z.discriminatedUnion('outcome', [
  z.object({ outcome: z.literal('allow'), message: message.optional() }),
  z.object({ outcome: z.enum(['require-approval', 'refuse']), message }),
]);

interface RequestHooksDeps {
  hooks: RequestHook[];
  clock: Clock;
  logger: LoggerService;
}

/** Asks the portal's own modules. Each gets a copy of what it is told, and whatever goes wrong in one is its verdict. */
export class RequestHooks {
  private readonly remembered = new Map<
    string,
    { until: number; verdicts: Promise<Verdict[]> }
  >();

  constructor(private readonly deps: RequestHooksDeps) {
    const names = deps.hooks.map(({ name }) => name);
    if (!names.every(Boolean) || new Set(names).size < names.length)
      throw new Error(
        `Each request hook needs a name of its own. They have: ${JSON.stringify(names)}.`,
      );
  }

  /** One verdict for each hook, which `check` then completes. */
  onCall(person: Person, app: App): Promise<Verdict[]> {
    return Promise.all(
      this.deps.hooks.map(hook =>
        this.ask(hook, async options => {
          if (!hook.onCall || person.isAdmin) return { outcome: 'allow' };
          const onCall = rolesSchema.parse(
            await hook.onCall(queryOf(person, app), options),
          );
          return { outcome: 'allow', ...(onCall.length > 0 && { onCall }) };
        }),
      ),
    );
  }

  /** The same, for what is only displayed. */
  recentlyOnCall(person: Person, app: App): Promise<Verdict[]> {
    const now = this.deps.clock();
    // They were added in the order in which they expire.
    for (const [key, { until }] of this.remembered) {
      if (until > now) break;
      this.remembered.delete(key);
    }
    const key = `${person.ref} ${app.ref}`;
    const known = this.remembered.get(key) ?? {
      until: now + rememberMs,
      verdicts: this.onCall(person, app),
    };
    this.remembered.set(key, known);
    return known.verdicts;
  }

  /** The target, with what the hooks say of this request for it. `onCall` is what they said of its requester. */
  async check(
    person: Person,
    app: App,
    request: Omit<SessionRequest, 'via'> & { onCall: Verdict[] },
    target: Target,
  ): Promise<Target> {
    const { cluster, namespace, pod, reason, incidentUrl, replaces } = request;
    const { environment, tier, container, terms } = target;
    const verdicts = await Promise.all(
      this.deps.hooks.map(async (hook, index) => {
        const earlier = request.onCall[index];
        if (!hook.check || earlier.outcome === 'failed') return earlier;
        const verdict = await this.ask(hook, async options =>
          answerSchema.parse(
            await hook.check!(
              {
                ...queryOf(person, app),
                ...{ cluster, namespace, environment, tier, pod, container },
                ...{ reason, incidentUrl, replaces },
                terms: structuredClone(terms),
                // On Ground there is a glass only if a hook objects to the plain request.
                breakGlass: request.breakGlass === true && target.needsApproval,
              },
              options,
            ),
          ),
        );
        return { ...earlier, ...verdict };
      }),
    );
    if (verdicts.length === 0) return target;
    const objects = verdicts.some(({ outcome }) => outcome !== 'allow');
    return {
      ...target,
      verdicts,
      needsApproval: target.needsApproval || objects,
    };
  }

  private async ask(
    { name }: RequestHook,
    call: (options: HookOptions) => Promise<Omit<Verdict, 'hook'>>,
  ): Promise<Verdict> {
    const abandoned = new AbortController();
    try {
      const { signal } = abandoned;
      return { hook: name, ...(await within(patienceMs, call({ signal }))) };
    } catch (error) {
      abandoned.abort();
      // Only the log has the cause, which is the module's own and may name its systems.
      this.deps.logger.warn(`Request hook ${name} failed: ${messageOf(error)}`);
      return { hook: name, outcome: 'failed' };
    }
  }
}

function queryOf(person: Person, app: App): OnCallQuery {
  return {
    person: person.ref,
    groups: person.refs.filter(ref => ref !== person.ref),
    entityRef: app.ref,
    entity: structuredClone(app.entity),
  };
}

export function whyHooksRefuse(
  verdicts: Verdict[] = [],
): BreakglassError | undefined {
  const refused = verdicts.find(({ outcome }) => outcome === 'refuse');
  if (refused)
    return new BreakglassError(
      'hook-refused',
      `${refused.hook} refused the request: ${refused.message}`,
    );
  const failed = verdicts.find(({ outcome }) => outcome === 'failed');
  return (
    failed &&
    new BreakglassError(
      'hook-unavailable',
      `The portal's request hook ${failed.hook} failed, or gave no answer in ${patienceMs / seconds} seconds. Its log has the cause. An admin can still break the glass.`,
    )
  );
}
