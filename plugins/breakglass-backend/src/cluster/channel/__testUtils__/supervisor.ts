import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import type { ChannelKey } from '../key';
import type { ChannelLane } from '../types';

/** Runs a supervisor behind streams that, like a container's, any number of attaches share. */
export function startSupervisor(
  program: string,
  key: ChannelKey,
  flags: string[] = [],
) {
  const limit = Math.floor(Date.now() / 1000) + 600;
  const child = spawn(
    program,
    [
      'serve',
      `--key=${key.fingerprint}`,
      `--ends-at=${limit}`,
      `--limit=${limit}`,
      '--disconnect=60',
      ...flags,
    ],
    { env: { PATH: '/usr/bin:/bin', HOME: '/nonexistent', HISTFILE: '' } },
  );
  const exited = once(child, 'close');
  const log: Buffer[] = [];
  child.stdout.on('data', chunk => log.push(chunk));
  child.stderr.on('data', chunk => log.push(chunk));
  child.stdin.on('error', () => child.stdin.destroy());

  function attach(lane: ChannelLane): Duplex {
    const pipe = new Duplex({
      read() {},
      write: (chunk, _encoding, done) => child.stdin.write(chunk, () => done()),
    });
    const forward = (chunk: Buffer) => pipe.push(chunk);
    const end = () => pipe.push(null);
    child[lane].on('data', forward).on('end', end);
    return pipe.on('close', () =>
      child[lane].off('data', forward).off('end', end),
    );
  }
  return { child, exited, attach, log: () => Buffer.concat(log).toString() };
}
