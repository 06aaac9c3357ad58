// A session from its request to its end, for a client that has no page to press buttons on.
import type { Session } from '../answers';
import { BreakglassError, failureOf, isPassing } from '../errors';
import { displayName } from '../names';
import type { TerminalSize } from '../socket';
import { isFinal, waitingStates } from '../states';
import { endReasonText } from '../wording';
import type { BreakglassClient } from './BreakglassClient';
import { sleep } from './sleep';

export interface Watch {
  signal?: AbortSignal;
  /** Hears of each reading, the first included. */
  onSession?(session: Session): void;
}

/** How long the portal may be away before a wait gives up. */
const outageMs = 120_000;
const cleanupMs = 10_000;

export const waitsForPerson = ({ state }: Session) =>
  state === 'unproved' || state === 'requested';

/** Reads the session again for as long as `waits` holds. */
export async function waitWhile(
  client: Pick<BreakglassClient, 'session'>,
  first: Session,
  waits: (session: Session) => boolean,
  { signal, onSession }: Watch = {},
): Promise<Session> {
  let session = first;
  let heardAt = Date.now();
  for (let wait = 40; ; wait = Math.min(1.1 * wait, 500)) {
    onSession?.(session);
    if (!waits(session)) return session;
    await sleep(waitsForPerson(session) ? 1000 : wait, signal);
    try {
      session = await client.session(session.id);
      heardAt = Date.now();
    } catch (error) {
      if (!isPassing(failureOf(error)) || Date.now() - heardAt > outageMs)
        throw error;
    }
  }
}

/** Starts the session if nobody has, and answers it once it has a shell. Otherwise it throws why it has none. */
export async function activate(
  client: Pick<BreakglassClient, 'session' | 'start'>,
  asked: Session,
  size?: TerminalSize,
  watch?: Watch,
): Promise<Session> {
  const { id } = asked;
  const begun =
    asked.state === 'approved'
      ? await client.start(id, size).catch(error => {
          // Its page may have been quicker.
          if (failureOf(error).code !== 'wrong-state') throw error;
          return client.session(id);
        })
      : asked;
  const session = await waitWhile(
    client,
    begun,
    ({ state }) => state === 'starting',
    watch,
  );
  if (session.state === 'active') return session;
  throw new BreakglassError(
    session.error?.code ?? 'wrong-state',
    whyNoShell(session),
  );
}

export function whyNoShell(session: Session): string {
  const { state, decision, error, endReason, endDetail, link } = session;
  if (error) return error.message;
  if (endReason)
    return [endReasonText[endReason], endDetail].filter(Boolean).join(' ');
  if (decision && !decision.approved)
    return `${displayName(decision.by)} denied the request${decision.note ? `: ${decision.note}` : '.'}`;
  switch (state) {
    case 'unproved':
      return `The request waits for its requester to sign in with a second factor, at ${link}`;
    case 'requested':
      return `The request waits for another owner, or an admin, to approve it at ${link}`;
    case 'lapsed':
      return 'The request lapsed before it was started. Ask again.';
    default:
      return `The session is ${state}.`;
  }
}

type Stopper = Pick<BreakglassClient, 'session' | 'cancel' | 'end'>;

/**
 * Cancels or ends it, whichever its state calls for. One that is over already is left as it is. A live pod takes no
 * other session until this one is cleaned up, so a script's next line is given a moment for that.
 */
export async function stopSession(
  client: Stopper,
  id: string,
  request: { restart?: boolean } = {},
): Promise<Session> {
  const stopped = await cancelOrEnd(client, id, request);
  const signal = AbortSignal.timeout(cleanupMs);
  return waitWhile(
    client,
    stopped,
    ({ mode, state }) => mode === 'live' && state === 'ending',
    { signal },
  ).catch(() => stopped);
}

async function cancelOrEnd(
  client: Stopper,
  id: string,
  request: { restart?: boolean },
): Promise<Session> {
  for (let tries = 1; ; tries++) {
    const session = await client.session(id);
    if (isFinal(session.state) || session.state === 'ending') return session;
    try {
      return await (waitingStates.includes(session.state)
        ? client.cancel(id)
        : client.end(id, request));
    } catch (error) {
      if (failureOf(error).code !== 'wrong-state' || tries === 3) throw error;
    }
  }
}
