import { Command } from 'commander';
import { lazily } from './lazily';

type Entry = [summary: string, load: () => Promise<Command>];

/** Only the command that is named is loaded, so `--help` is quick, and a user's commands need no operator's libraries. */
const groups: Record<string, Record<string, Entry>> = {
  'Sessions:': {
    login: [
      'sign in to a portal, through the browser',
      async () => (await lazily(import('./sessions/login'))).loginCommand(),
    ],
    logout: [
      'sign out',
      async () => (await lazily(import('./sessions/login'))).logoutCommand(),
    ],
    targets: [
      "list a component's environments and pods",
      async () => (await lazily(import('./sessions/lists'))).targetsCommand(),
    ],
    debug: [
      'ask for a session, and open its shell here',
      async () => (await lazily(import('./sessions/debug'))).debugCommand(),
    ],
    run: [
      'run one command, in a new session or an open one',
      async () => (await lazily(import('./sessions/run'))).runCommand(),
    ],
    attach: [
      "open a session's shell here",
      async () => (await lazily(import('./sessions/debug'))).attachCommand(),
    ],
    cp: [
      'download a file from a session',
      async () => (await lazily(import('./sessions/cp'))).cpCommand(),
    ],
    forward: [
      "open a session's destination on this machine",
      async () => (await lazily(import('./sessions/forward'))).forwardCommand(),
    ],
    sessions: [
      'list your sessions',
      async () => (await lazily(import('./sessions/lists'))).sessionsCommand(),
    ],
    more: [
      'ask for more access or time, and keep the shell meanwhile',
      async () => (await lazily(import('./sessions/more'))).moreCommand(),
    ],
    extend: [
      'give a session more time, once',
      async () => (await lazily(import('./sessions/end'))).extendCommand(),
    ],
    end: [
      'end a session, or withdraw its request',
      async () => (await lazily(import('./sessions/end'))).endCommand(),
    ],
    completion: [
      'print the script that completes commands in a shell',
      async () =>
        (await lazily(import('./completion'))).completionCommand(programFor),
    ],
  },
  'Operators and auditors:': {
    init: [
      'add break-glass to the portal in this directory, and to a cluster',
      async () => (await lazily(import('./init/command'))).initCommand(),
    ],
    survey: [
      "suggest each namespace's labels, and say what would not work there",
      async () => (await lazily(import('./survey/command'))).surveyCommand(),
    ],
    manifests: [
      "render a cluster's policies and roles",
      async () =>
        (await lazily(import('./manifests/command'))).manifestsCommand(),
    ],
    doctor: [
      "check a portal's clusters, its store and its anchor",
      async () => (await lazily(import('./doctor/command'))).doctorCommand(),
    ],
    verify: [
      "check a session's or a quarter's evidence, offline",
      async () => (await lazily(import('./verify/command'))).verifyCommand(),
    ],
    'verify-audit': [
      'check the audit chain, offline',
      async () =>
        (await lazily(import('./verify/command'))).verifyAuditCommand(),
    ],
  },
};

export async function programFor([first, second]: string[]): Promise<Command> {
  const named = first === 'help' ? second : first;
  const program = new Command('breakglass')
    .description(
      'A short, recorded shell next to a pod, with no Kubernetes credential',
    )
    .enablePositionalOptions();
  for (const [group, entries] of Object.entries(groups))
    for (const [name, [summary, load]] of Object.entries(entries)) {
      const command = name === named ? await load() : new Command(name);
      program.addCommand(command.summary(summary).helpGroup(group));
    }
  return program;
}
