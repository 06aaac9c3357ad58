import { constants } from 'node:os';
import type { Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super('Interrupted.');
    this.exitCode = 128 + constants.signals[signal];
  }
}

/**
 * Runs a command that has something to undo, and exits with its status. The first Ctrl-C aborts the signal, and the
 * work then has a few seconds, whatever else is pressed: an impatient second one must not leave a session open.
 */
export async function exitAfter(
  work: (signal: AbortSignal) => Promise<number | void>,
): Promise<never> {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => {
      const reason = new Interrupted(name);
      interrupt.abort(reason);
      setTimeout(() => process.exit(reason.exitCode), 15_000);
    });
  // Each command hears of these itself, and must still get to clean up.
  for (const stream of [process.stdout, process.stderr])
    stream.removeAllListeners('error').on('error', () => {});
  const status = await work(interrupt.signal).catch(error => {
    if (error instanceof Interrupted) return error.exitCode;
    throw error;
  });
  await Promise.all([process.stdout, process.stderr].map(flushed));
  return process.exit(status ?? 0);
}

export async function flushed(stream: Writable): Promise<void> {
  await new Promise(resolve => stream.write('', resolve));
  await setImmediate();
}
