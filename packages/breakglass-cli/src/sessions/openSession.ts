import {
  activate,
  displayName,
  messageOf,
  stopSession,
  waitsForPerson,
  waitWhile,
  type BreakglassClient,
  type Session,
  type StartStep,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { formatClock, say, showStatus } from '../output';
import { openBrowser } from '../portal/browser';
import { shortId } from './names';

const steps: Record<StartStep, string> = {
  recording: 'Opening the recording',
  grant: 'Asking the cluster',
  launch: 'Starting the debug container',
  attach: 'Waiting for the shell',
};

export function sayWhoMustAct({ state, link, verdicts = [] }: Session): void {
  if (state === 'requested') {
    for (const { hook, outcome, message } of verdicts)
      if (outcome === 'require-approval') say(`${hook}: ${message}`);
    say(`Another owner or an admin must approve it, at ${link}`);
  }
  if (state === 'unproved') {
    say(`Confirm it with your second factor, at ${link}`);
    if (process.stderr.isTTY || process.env.BROWSER) void openBrowser(link);
  }
}

/** Waits for whoever must still act, and starts the session. What it prints is only for a terminal, unless a person is needed. */
export async function openSession(
  client: BreakglassClient,
  asked: Session,
  signal: AbortSignal,
  size?: () => TerminalSize,
): Promise<Session> {
  let state: Session['state'] | undefined;
  function onSession(session: Session) {
    const { lapsesAt, now, progress, approver } = session;
    if (session.state !== state) {
      if (state === 'requested' && approver)
        say(
          `${displayName(approver)} approved it. ${session.decision?.note ?? ''}`.trim(),
        );
      sayWhoMustAct(session);
      state = session.state;
    }
    if (waitsForPerson(session) && lapsesAt)
      showStatus(
        `Waiting. The request lapses in ${formatClock(Date.parse(lapsesAt) - Date.parse(now))}.`,
      );
    else if (progress)
      showStatus(`${steps[progress.step]}… ${progress.detail ?? ''}`);
  }

  try {
    const watch = { signal, onSession };
    const decided = await waitWhile(client, asked, waitsForPerson, watch);
    signal.throwIfAborted();
    const session = await activate(client, decided, size?.(), watch);
    if (session.askedPod && decided.state === 'approved')
      say(
        `${session.askedPod} was gone, so the session is on its replacement, ${session.pod}.`,
      );
    signal.throwIfAborted();
    return session;
  } finally {
    showStatus('');
  }
}

/** For a session that this command asked for, and has no more use for. */
export async function closeSession(
  client: BreakglassClient,
  session: Session,
): Promise<void> {
  await stopSession(client, session.id).catch(error =>
    say(
      `warning: The session may still be open. ${messageOf(error)} End it with: breakglass end ${shortId(session)}`,
    ),
  );
}

/** An interrupt or a failure leaves nothing behind, except an approval whose start can be tried again. */
export async function openOwnSession(
  ...[client, asked, signal, size]: Parameters<typeof openSession>
): Promise<Session> {
  try {
    return await openSession(client, asked, signal, size);
  } catch (error) {
    const latest = await client.session(asked.id).catch(() => undefined);
    const isWorthKeeping =
      !signal.aborted && latest?.state === 'approved' && latest.approval;
    if (!isWorthKeeping) {
      await closeSession(client, asked);
      throw error;
    }
    throw new Error(
      `${messageOf(error)} The approval still stands, so attach or run can try again with the id ${shortId(asked)}.`,
    );
  }
}
