import {
  failureOf,
  messageOf,
  whyNoShell,
  type BreakglassClient,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { connect } from '../portal/connect';
import { joinStream } from '../portal/stream';
import { outputStream } from '../terminal/outputStream';
import { ask, withAskOptions, type AskFlags } from './ask';
import { exitAfter, flushed, Interrupted } from './interrupt';
import { findSession, isWholeId } from './names';
import { closeSession, openOwnSession, openSession } from './openSession';

/** As `docker run` and `timeout` have it, so that a script can tell this from the command's own status. */
const ownFailure = 125;

type Flags = AskFlags & { stdin: boolean };

export function runCommand(): Command {
  return withAskOptions(new Command('run'))
    .description(
      `run one recorded command, with no terminal. It exits with the command's status, or with ${ownFailure} if it could not run it to its end`,
    )
    .usage('<component|session> [options] -- <command...>')
    .argument('<component>', "its name in the catalog, or an open session's id")
    .argument('<command...>', 'a program and its arguments')
    .option('-n, --no-stdin', 'give the command no input')
    .exitOverride(({ exitCode }) => process.exit(exitCode && ownFailure))
    .action((target: string, argv: string[], flags: Flags, command: Command) =>
      exitAfter(signal => run(target, argv, flags, command, signal)).catch(
        error => {
          throw Object.assign(new Error(messageOf(error)), {
            exitCode: ownFailure,
          });
        },
      ),
    );
}

async function run(
  target: string,
  argv: string[],
  flags: Flags,
  command: Command,
  signal: AbortSignal,
): Promise<number> {
  const portal = await connect();
  const { client } = portal;
  const asking = command.options.find(
    option =>
      option.attributeName() !== 'stdin' &&
      command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (isWholeId(target) && asking)
    throw new Error(
      `${asking.long} is for a new session. Put the command's own options after --.`,
    );
  if (!asking && /^[0-9a-f-]{4,36}$/i.test(target)) {
    const found = await findSession(portal, target);
    const { id } = await openSession(client, found, signal);
    return execute(client, id, argv, flags, signal);
  }

  const asked = await ask(client, target, flags, signal);
  await openOwnSession(client, asked, signal);
  try {
    return await execute(client, asked.id, argv, flags, signal);
  } finally {
    await closeSession(client, asked);
  }
}

async function execute(
  client: BreakglassClient,
  id: string,
  argv: string[],
  flags: Flags,
  interrupt: AbortSignal,
): Promise<number> {
  const { stdin } = process;
  const [stdout, stderr] = [process.stdout, process.stderr].map(outputStream);
  const unread = new AbortController();
  for (const stream of [stdout, stderr])
    stream.on('error', (error: NodeJS.ErrnoException) =>
      unread.abort(error.code === 'EPIPE' ? new Interrupted('SIGPIPE') : error),
    );
  const signal = AbortSignal.any([interrupt, unread.signal]);
  const input = flags.stdin && !stdin.isTTY ? stdin : undefined;
  try {
    const ends = { input, stdout, stderr, signal };
    const status = await joinStream(client, id, { type: 'run', argv }, ends);
    // A write that fails says so a moment later.
    await Promise.all([stdout, stderr].map(flushed));
    unread.signal.throwIfAborted();
    return status!;
  } catch (error) {
    if (signal.aborted) throw error;
    const session = await client.session(id).catch(() => undefined);
    if (session?.endReason)
      throw new Error(`The command was stopped. ${whyNoShell(session)}`);
    throw failureOf(error).code === 'portal-unavailable'
      ? new Error(
          `${messageOf(error)} The command is killed, and may have run in part.`,
        )
      : error;
  }
}
