// How many sessions one person may have. The backend enforces it, and the form warns by it.
import type { Session } from './answers';
import { waitingStates } from './states';

export const mostSessionsPerPerson = 3;

type Wanted = Pick<Session, 'cluster' | 'namespace' | 'pod' | 'replaces'>;
type Open = Wanted & Pick<Session, 'id' | 'state'>;

export interface Blocker<T> {
  session: T;
  message: string;
}

const waits = ({ state }: Open) => waitingStates.includes(state);

/** A session and the one that replaces it count once. */
function counted<T extends Open>(sessions: T[], wanted: Wanted): T[] {
  const replaced = [wanted, ...sessions].map(({ replaces }) => replaces);
  return sessions.filter(({ id }) => !replaced.includes(id));
}

function ifFull<T extends Open>(
  sessions: T[],
  limit: number,
): Blocker<T> | undefined {
  if (sessions.length < limit) return undefined;
  const session = sessions.find(waits) ?? sessions[0];
  if (limit > 1)
    return {
      session,
      message: `You already have ${sessions.length} open sessions or requests, and limits.sessionsPerPerson is ${limit}. End or cancel one first.`,
    };
  return {
    session,
    message: waits(session)
      ? `You already have an open request in ${session.namespace}. Start or cancel it first.`
      : `You already have an open session in ${session.namespace}. End it first.`,
  };
}

/** Which of a person's other open sessions keeps this one from starting. A request that only waits never does. */
export function blockerOfStart<T extends Open>(
  wanted: Wanted,
  open: T[],
  limit: number,
): Blocker<T> | undefined {
  const running = open.filter(session => !waits(session));
  return ifFull(counted(running, wanted), limit);
}

/** Which of them keeps this one from being asked for. One that needs nobody else must also be able to start. */
export function blockerOfRequest<T extends Open>(
  wanted: Wanted & { startsAtOnce: boolean },
  open: T[],
  limit: number,
): Blocker<T> | undefined {
  const here = open.filter(
    ({ cluster, namespace }) =>
      cluster === wanted.cluster && namespace === wanted.namespace,
  );
  // Most often it is the same request, sent twice.
  const twins = here.filter(
    session =>
      (waits(session) && session.pod === wanted.pod) ||
      (wanted.replaces && session.replaces === wanted.replaces),
  );
  return (
    ifFull(twins, 1) ??
    ifFull(counted(here, wanted), limit) ??
    (wanted.startsAtOnce ? blockerOfStart(wanted, open, limit) : undefined)
  );
}
