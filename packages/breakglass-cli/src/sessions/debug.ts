import {
  openStates,
  waitWhile,
  whyNoShell,
  type BreakglassClient,
  type Session,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { formatClock, say } from '../output';
import { connect } from '../portal/connect';
import { attachTerminal, escapeHelp } from '../terminal/attachTerminal';
import { FollowUp } from '../terminal/FollowUp';
import { assertTerminal, terminalSize } from '../terminal/LocalTerminal';
import { ask, withAskOptions, type AskFlags } from './ask';
import { exitAfter } from './interrupt';
import { findSession, sessionHelp, shortId } from './names';
import { openOwnSession, openSession } from './openSession';

export function debugCommand(): Command {
  return withAskOptions(new Command('debug'))
    .description(
      'ask for a session, wait for its approval, and open its shell here',
    )
    .argument('<component>', 'its name in the catalog')
    .action((component: string, flags: AskFlags) =>
      exitAfter(async signal => {
        assertTerminal();
        const { client } = await connect();
        const asked = await ask(client, component, flags, signal);
        const { mode, namespace, pod, notices } = asked;
        say(
          `Session ${shortId(asked)}, ${mode === 'copy' ? 'in a copy of' : 'live in'} ${namespace}/${pod}.`,
        );
        notices.forEach(say);
        const session = await openOwnSession(
          client,
          asked,
          signal,
          terminalSize,
        );
        return useShell(client, session, signal);
      }),
    );
}

export function attachCommand(): Command {
  return new Command('attach')
    .description(
      "open a session's shell here, and start the session if it is approved",
    )
    .argument('<session>', sessionHelp)
    .action((id: string) =>
      exitAfter(async signal => {
        assertTerminal();
        const portal = await connect();
        const { client } = portal;
        const found = await findSession(portal, id);
        const session = await openSession(client, found, signal, terminalSize);
        return useShell(client, session, signal);
      }),
    );
}

/** Answers the shell's own status, if it exited. */
export async function useShell(
  client: BreakglassClient,
  session: Session,
  signal: AbortSignal,
  askedForMore?: Session,
): Promise<number> {
  const id = shortId(session);
  say(escapeHelp);
  const followUp = askedForMore && new FollowUp(client, askedForMore);
  const outcome = await attachTerminal(client, session, signal, followUp);
  switch (outcome.phase) {
    case 'left': {
      const { returnBy } = outcome;
      const limit = returnBy
        ? ` for ${formatClock(returnBy - Date.now())}`
        : '';
      say(
        `The session waits${limit}. Go back with "breakglass attach ${id}", or end it with "breakglass end ${id}".`,
      );
      signal.throwIfAborted();
      return 0;
    }
    case 'replaced':
      throw new Error(
        `The terminal was opened somewhere else. Take it back with: breakglass attach ${id}`,
      );
    case 'refused':
      throw new Error(outcome.detail);
    default: {
      const isActive = ({ state }: Session) => state === 'active';
      const ended = await waitWhile(client, session, isActive, { signal });
      say(`${whyNoShell(ended)} Its recording: ${ended.link}`);
      const { next, goesOn } = (await followUp?.settle()) ?? {};
      if (next && goesOn)
        return useShell(
          client,
          await openSession(client, next, signal),
          signal,
        );
      const open =
        next && openStates.includes(next.state) ? next.id : ended.replacedBy;
      if (open)
        say(
          `To go on in the new one: breakglass attach ${shortId({ id: open })}`,
        );
      return (
        ended.exitCode ??
        (['ended', 'replaced'].includes(ended.endReason ?? '') ? 0 : 1)
      );
    }
  }
}
