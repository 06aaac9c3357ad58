import {
  displayName,
  openStates,
  type Session,
  type TargetEnvironment,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { formatClock, printJson, printTable, say } from '../output';
import { connect } from '../portal/connect';
import { ownSessions, shortId } from './names';

export function sessionsCommand(): Command {
  return new Command('sessions')
    .description('list your 50 latest sessions')
    .option('--open', 'only those that wait or run')
    .option('--json', 'print an array of sessions, as the API has them')
    .action(async (flags: { open?: boolean; json?: boolean }) => {
      const sessions = await ownSessions(
        await connect(),
        flags.open ? openStates : undefined,
      );
      if (flags.json) printJson(sessions);
      else if (sessions.length === 0)
        say('You have none. Ask for one with: breakglass debug COMPONENT');
      else
        printTable([
          ['ID', 'STATE', 'COMPONENT', 'ENV', 'POD', 'MODE', 'LEFT', 'AGE'],
          ...sessions.map(rowOf),
        ]);
    });
}

function rowOf(session: Session): string[] {
  const { state, entityRef, environment, pod, mode } = session;
  const now = Date.parse(session.now);
  const until = state === 'active' ? session.endsAt : session.lapsesAt;
  return [
    ...[
      shortId(session),
      state,
      displayName(entityRef),
      environment,
      pod,
      mode,
    ],
    until ? formatClock(Date.parse(until) - now) : '',
    formatAge(now - Date.parse(session.createdAt)),
  ];
}

function formatAge(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 120) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h` : `${Math.floor(hours / 24)}d`;
}

export function targetsCommand(): Command {
  return new Command('targets')
    .description("list a component's environments and pods")
    .argument('<component>', 'its name in the catalog')
    .option('--json', 'print them as the API has them')
    .action(async (component: string, flags: { json?: boolean }) => {
      const targets = await (await connect()).client.targets(component);
      const { environments, unreachable, labelCommand } = targets;
      if (flags.json) return printJson(targets);
      if (environments.length > 0)
        printTable([
          [
            'ENV',
            'CLUSTER',
            'NAMESPACE',
            'TIER',
            'APPROVAL',
            'POD',
            'STATUS',
            'RESTARTS',
          ],
          ...environments.flatMap(rowsOf),
        ]);
      else if (unreachable.length === 0)
        say(
          `It has no environment. An operator adds one with: ${labelCommand}`,
        );
      for (const { namespace, refusal } of environments)
        if (refusal) say(`${namespace}: ${refusal.message}`);
      return unreachable.forEach(({ message }) => say(`warning: ${message}`));
    });
}

function rowsOf(place: TargetEnvironment): string[][] {
  const { environment, cluster, namespace, tier, needsApproval, pods } = place;
  const approval = needsApproval ? 'needed' : 'none';
  const cells = pods.map(pod => [pod.name, pod.status, `${pod.restarts}`]);
  return (cells.length > 0 ? cells : [['<none>', '', '']]).map(pod => [
    ...[environment, cluster, namespace, tier, approval],
    ...pod,
  ]);
}
