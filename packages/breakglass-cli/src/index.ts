import { programFor } from './commands';
import { say } from './output';

// A reader such as `head` may stop early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

programFor(process.argv.slice(2))
  .then(program => program.parseAsync())
  .catch((error: Error & { code?: string; exitCode?: number }) => {
    say(`error: ${error.message || error.code}`);
    process.exit(error.exitCode ?? 1);
  });
