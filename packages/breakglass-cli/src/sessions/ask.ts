import {
  locate,
  modes,
  sessionMinutes,
  sessionRequestSchema,
  type BreakglassClient,
  type Session,
  type Terms,
} from '@tower/plugin-breakglass-common/internal';
import { Option, type Command } from 'commander';

export interface AskFlags extends Partial<Omit<Terms, 'minutes'>> {
  env?: string;
  cluster?: string;
  pod?: string;
  container?: string;
  reason?: string;
  incidentUrl?: string;
  live?: boolean;
  destination?: string[];
  minutes?: string;
  breakGlass?: boolean;
}

const list = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(','),
];

export function withAskOptions(command: Command): Command {
  command
    .optionsGroup('Where and why:')
    .option('-e, --env <name>', 'an environment, or its namespace')
    .option('--cluster <name>', 'if the environment is in more than one')
    .option('-p, --pod <name>', 'a pod or a workload (default: a ready pod)')
    .option('-c, --container <name>', "(default: the pod's default container)");
  return withTermOptions(command);
}

export function withTermOptions(command: Command): Command {
  return command
    .option('-r, --reason <text>', 'why, for the approver and the auditors')
    .option('--incident-url <link>', 'the incident')
    .option('--break-glass', 'skip approval, if you may, and sound the alarm')
    .optionsGroup('Terms:')
    .addOption(
      new Option(
        '--mode <mode>',
        'a copy of the pod, which is the default, or the pod itself',
      ).choices(modes),
    )
    .addOption(new Option('--live', 'short for --mode live').conflicts('mode'))
    .option('--no-hold', 'let the app run in the copy')
    .option('--no-restart', 'keep a live pod afterwards')
    .option(
      '--process-access',
      "read the app's processes, environment and files",
    )
    .option(
      '--process-control',
      'also act as the app; implies --process-access',
    )
    .option('--volume-access', "read the app's volumes and Secrets")
    .option('--run-as <uid:gid>', "the shell's user (default: the app's)")
    .option('--network <name>', 'pod (live), or an egress profile (copy)')
    .option(
      '-d, --destination <host:port>',
      'reach this and nothing else; repeatable',
      list,
    )
    .addOption(new Option('--destinations <list>').argParser(list).hideHelp())
    .option('--downloads', 'let files leave the pod')
    .option('--forwarding', 'let this machine open the destinations')
    .addOption(
      new Option('--minutes <number>', 'how long; by default, 15').choices(
        sessionMinutes.map(String),
      ),
    )
    .optionsGroup('Options:');
}

export async function ask(
  client: BreakglassClient,
  entityRef: string,
  flags: AskFlags,
  signal: AbortSignal,
): Promise<Session> {
  const asked = requestOf(entityRef, flags);
  const place = locate(
    await client.targets(entityRef, { fresh: true }),
    { environment: flags.env, cluster: flags.cluster, pod: flags.pod },
    asked,
  );
  // Nobody is to be asked, or alarmed, after a Ctrl-C.
  signal.throwIfAborted();
  return client.request({ ...asked, ...place });
}

/** All but the place, which takes a call to find. Its complaint names the flag. */
export function requestOf(entityRef: string, flags: AskFlags) {
  const { processControl, minutes } = flags;
  const { data, error } = sessionRequestSchema.safeParse(
    {
      entityRef,
      ...{ cluster: 'unknown', namespace: 'unknown', pod: 'unknown' },
      container: flags.container,
      reason: flags.reason,
      incidentUrl: flags.incidentUrl,
      breakGlass: flags.breakGlass,
      mode: flags.live ? 'live' : flags.mode,
      // These two are on by default only in their own mode.
      hold: flags.hold ? undefined : false,
      restart: flags.restart ? undefined : false,
      processAccess: flags.processAccess || processControl,
      processControl,
      volumeAccess: flags.volumeAccess,
      runAs: flags.runAs,
      network: flags.network,
      destinations: [
        ...(flags.destination ?? []),
        ...(flags.destinations ?? []),
      ],
      downloads: flags.downloads,
      forwarding: flags.forwarding,
      minutes: minutes ? Number(minutes) : undefined,
    },
    { error: issue => (issue.input === undefined ? 'is required' : undefined) },
  );
  if (data) return data;
  const [{ path, message }] = error.issues;
  const field = String(path[0]);
  const subject = field === 'entityRef' ? 'The component' : flagOf(field);
  throw new Error(
    `${subject} ${message.replace(/\b(\w+Access|destinations)\b/g, flagOf)}.`,
  );
}

function flagOf(field: string): string {
  if (field === 'destinations') return '--destination';
  return `--${field.replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`)}`;
}
