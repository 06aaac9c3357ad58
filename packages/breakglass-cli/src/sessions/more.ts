import {
  listed,
  locate,
  waitsForPerson,
  type Session,
  type Targets,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { say } from '../output';
import { connect } from '../portal/connect';
import { assertTerminal, terminalSize } from '../terminal/LocalTerminal';
import { requestOf, withTermOptions, type AskFlags } from './ask';
import { useShell } from './debug';
import { exitAfter } from './interrupt';
import { findSession, sessionHelp, shortId } from './names';
import { openOwnSession, sayWhoMustAct } from './openSession';

export function moreCommand(): Command {
  return withTermOptions(
    new Command('more')
      .optionsGroup('Where and why:')
      .option(
        '-p, --pod <name>',
        "(default: the session's, or if that is gone, one of its workload)",
      ),
  )
    .description(
      'ask for more access or time for a running session, whose shell stays open here meanwhile',
    )
    .argument('<session>', sessionHelp)
    .action((id: string, flags: AskFlags) =>
      exitAfter(async signal => {
        assertTerminal();
        const portal = await connect();
        const { client } = portal;
        const running = await findSession(portal, id);
        const { entityRef } = running;
        const request = requestOf(entityRef, onTopOf(running, flags));
        const place = placeFor(
          await client.targets(entityRef, { fresh: true }),
          running,
          flags.pod,
          request,
        );
        signal.throwIfAborted();
        const asked = await client.request({
          ...request,
          ...place,
          replaces: running.id,
        });
        say(`Session ${shortId(asked)} adds ${listed(asked.added ?? [])}.`);
        asked.notices.forEach(say);
        if (waitsForPerson(asked)) {
          sayWhoMustAct(asked);
          return useShell(client, running, signal, asked);
        }
        const next = await openOwnSession(client, asked, signal, terminalSize);
        return useShell(client, next, signal);
      }),
    );
}

/** A copy outlasts the pod that it was made from. */
export function placeFor(
  targets: Targets,
  { cluster, namespace, pod, workload }: Session,
  named: string | undefined,
  terms: Partial<Terms>,
) {
  const isThere = targets.environments.some(
    each =>
      each.cluster === cluster &&
      each.namespace === namespace &&
      each.pods.some(({ name }) => name === pod),
  );
  const wanted = named ?? (isThere ? pod : (workload?.name ?? pod));
  return locate(
    targets,
    { cluster, environment: namespace, pod: wanted },
    terms,
  );
}

/** The flags that would ask for the running session again, with those that were given added. */
export function onTopOf(running: Session, flags: AskFlags): AskFlags {
  const { container, reason, incidentUrl, runAs, minutes } = running;
  const { processAccess, processControl, volumeAccess } = running;
  const { downloads, forwarding, destinations } = running;
  const mode = flags.live ? 'live' : (flags.mode ?? running.mode);
  // The other mode's network means something else.
  const isSameMode = mode === running.mode;
  return {
    ...{ container, reason, incidentUrl, runAs, minutes: String(minutes) },
    ...{ processAccess, processControl, volumeAccess, downloads, forwarding },
    network: isSameMode ? running.network : undefined,
    ...flags,
    mode,
    hold: flags.hold && (running.hold || mode === 'live' || !isSameMode),
    restart:
      flags.restart && (running.restart || mode === 'copy' || !isSameMode),
    destination: [...destinations, ...(flags.destination ?? [])],
  };
}
