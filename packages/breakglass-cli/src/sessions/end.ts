import { isFinal, stopSession } from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { formatClock, say } from '../output';
import { connect } from '../portal/connect';
import { findSession, sessionHelp, shortId } from './names';

export function endCommand(): Command {
  return new Command('end')
    .description('end a session, or withdraw its request')
    .argument('<session>', sessionHelp)
    .option('--no-restart', 'keep the live pod')
    .action(async (id: string, { restart }: { restart: boolean }) => {
      const portal = await connect();
      const found = await findSession(portal, id);
      const { state } = await stopSession(
        portal.client,
        found.id,
        restart ? {} : { restart },
      );
      const when = isFinal(found.state) ? 'was already' : 'is';
      say(`Session ${shortId(found)} ${when} ${state}.`);
    });
}

export function extendCommand(): Command {
  return new Command('extend')
    .description('give a running session more time, once')
    .argument('<session>', sessionHelp)
    .action(async (id: string) => {
      const portal = await connect();
      const found = await findSession(portal, id);
      const { endsAt = '', now } = await portal.client.extend(found.id);
      const left = formatClock(Date.parse(endsAt) - Date.parse(now));
      say(`Session ${shortId(found)} now has ${left} left.`);
    });
}
