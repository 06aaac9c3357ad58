import { LabError } from './LabError.ts';

interface Command {
  main(args: string[]): Promise<void>;
}

// Loaded on demand, because most of them need libraries that `up` and `test` install first.
const commands: Record<string, () => Promise<Command>> = {
  up: () => import('./commands/up.ts'),
  down: () => import('./commands/down.ts'),
  in: () => import('./commands/in.ts'),
  token: () => import('./commands/token.ts'),
  service: () => import('./commands/service.ts'),
  refresh: () => import('./commands/refresh.ts'),
  bench: () => import('./commands/bench.ts'),
  test: () => import('./commands/test.ts'),
  'try-release': () => import('./commands/tryRelease.ts'),
  'try-install': () => import('./commands/tryInstall.ts'),
};

const [name, ...args] = process.argv.slice(2);
try {
  const command = await commands[name]();
  await command.main(args);
} catch (error) {
  console.error(error instanceof LabError ? `lab: ${error.message}` : error);
  process.exit(1);
}
