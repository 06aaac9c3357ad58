import { Argument, Command } from 'commander';
import { lazily } from './lazily';

/** Each hands the words so far to this same command, which prints what could come next. */
const scripts = {
  bash: `_breakglass() {
  mapfile -t COMPREPLY < <(breakglass completion bash -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _breakglass breakglass`,
  zsh: `_breakglass() {
  local -a found=(\${(f)"$(breakglass completion zsh -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _breakglass breakglass`,
  fish: `complete -c breakglass -f -a '(breakglass completion fish -- (commandline -opc)[2..] (commandline -ct | string collect --allow-empty) 2>/dev/null)'`,
};

type ProgramFor = (words: string[]) => Promise<Command>;

export function completionCommand(programFor: ProgramFor): Command {
  return new Command('completion')
    .description(
      'print the script that completes commands in a shell. Load it with: source <(breakglass completion bash)',
    )
    .addArgument(new Argument('<shell>').choices(Object.keys(scripts)))
    .argument('[words...]', 'used by the script')
    .action(async (shell: keyof typeof scripts, words: string[]) => {
      const lines =
        words.length > 0
          ? await completionsOf(await programFor(words), words)
          : [scripts[shell]];
      process.stdout.write(lines.map(line => `${line}\n`).join(''));
    });
}

/** The last word is the one being typed. */
export async function completionsOf(
  program: Command,
  words: string[],
): Promise<string[]> {
  const typed = words[words.length - 1];
  const candidates = await candidatesFor(program, words.slice(0, -1), typed);
  // A name from the portal must not become shell syntax.
  return [...new Set(candidates)].filter(
    word => word.startsWith(typed) && /^[\w./-]+$/.test(word),
  );
}

async function candidatesFor(
  program: Command,
  [name, ...before]: string[],
  typed: string,
): Promise<string[]> {
  if (!name) return program.commands.map(each => each.name());
  const command = program.commands.find(each => each.name() === name);
  if (!command || before.includes('--')) return [];
  const optionOf = (word?: string) =>
    command.options.find(
      ({ long, short, required }) =>
        word && required && [long, short].includes(word),
    );
  const option = optionOf(before.at(-1));
  if (!option && typed.startsWith('-'))
    return [...command.options.flatMap(({ long }) => long ?? []), '--help'];

  const given = before.filter(
    (word, index) => !word.startsWith('-') && !optionOf(before[index - 1]),
  );
  const next = option ?? command.registeredArguments[given.length];
  if (next?.argChoices) return next.argChoices;
  if (!next || command.helpGroup() !== 'Sessions:') return [];
  const { namesFor } = await lazily(import('./sessions/names'));
  return namesFor(next.name(), given[0]).catch(() => []);
}
