import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../process/run.ts';
import { inside } from '../sandbox/inside.ts';

/** The reader's one shell, as a process for each block: what a block exports, the next ones have. */
export class Shell {
  readonly directory: string;
  readonly variables: NodeJS.ProcessEnv;

  constructor(directory: string, variables: NodeJS.ProcessEnv) {
    this.directory = directory;
    this.variables = { ...variables };
  }

  /** At a terminal, where the reader answers yes. */
  agreeTo(code: string): Promise<string> {
    return run(
      inside(['script', '--quiet', '--return', '--command', code, '/dev/null']),
      {
        name: `This block of the guide:\n${code}`,
        cwd: this.directory,
        env: { ...this.variables, SHELL: '/bin/bash' },
        input: 'y\n',
      },
    );
  }

  /** Runs in the lab's network, unless it is given an environment for the host's. */
  async run(code: string, online?: NodeJS.ProcessEnv): Promise<string> {
    const saved = join(this.directory, '../environment');
    const script = `${code}\nenv --null >"$0"`;
    const command = ['bash', '--norc', '-euo', 'pipefail', '-c', script, saved];
    const output = await run(online ? command : inside(command), {
      name: `This block of the guide:\n${code}`,
      cwd: this.directory,
      env: { ...online, ...this.variables },
    });

    const environment = readFileSync(saved, 'utf8').split('\0');
    for (const [, name] of code.matchAll(/^export (\w+)=/gm))
      this.variables[name] = environment
        .find(entry => entry.startsWith(`${name}=`))
        ?.slice(name.length + 1);
    return output;
  }
}
