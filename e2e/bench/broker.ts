import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { nodeAddress, run } from 'lab';
import type { Bench } from './Bench.ts';
import { compare, type Figure, interleave, timed } from './figures.ts';
import { rawShells } from './terminal.ts';
import type { Tty } from './ttys.ts';

const megabytes = 1000;

/** The server stands for another machine, so it keeps off the one processor that a session has. */
async function offProcessorOf<T>(flag: string, work: () => Promise<T>) {
  const maskOf = async (pid: string) =>
    BigInt(`0x${(await run(['taskset', '-p', pid])).trim().split(' ').at(-1)}`);
  const keepTo = (mask: bigint) =>
    run(['taskset', '-p', mask.toString(16), `${process.pid}`]);
  const supervisor = await run(['pgrep', '-f', '--', flag]);
  const all = await maskOf(`${process.pid}`);
  await keepTo(all & ~(await maskOf(supervisor.trim())));
  return work().finally(() => keepTo(all));
}

/** What the broker costs, against the same image with no supervisor. */
export async function broker(bench: Bench): Promise<Figure[]> {
  const megabyte = Buffer.alloc(1e6);
  const server = createServer((_request, response) => {
    response.setHeader('Content-Length', megabytes * megabyte.length);
    Readable.from(Array(megabytes).fill(megabyte)).pipe(response);
  }).listen(0, nodeAddress);
  await once(server, 'listening');
  const destination = `${nodeAddress}:${(server.address() as AddressInfo).port}`;

  // Live, because a copy's container has a limit on its processor time and the baseline has none.
  const { id, tty: ours } = await bench.shell(bench.owner, {
    mode: 'live',
    restart: false,
    destinations: [destination],
  });
  const [theirs] = await rawShells(bench, 1);
  const running = (command: string) => (tty: Tty) => async () => {
    const ms = await timed(() => {
      tty.type(`${command} && echo fini''shed\r`);
      return tty.shows(/finished\r\n.*\$ $/);
    });
    await sleep(200);
    return ms;
  };
  const measure = async (
    name: string,
    command: string,
    target?: Figure['target'],
  ) => {
    const side = running(command);
    const samples = await interleave(15, side(ours), side(theirs));
    return compare(name, 'ms', 'no broker', samples, target);
  };
  const thousand = (program: string) =>
    `for n in {1..1000}; do ${program}; done`;

  const figures = [
    await measure('1,000 runs of `true`', thousand('/bin/true'), {
      atMost: 1.5,
    }),
    await measure(
      '1,000 runs of `cat`',
      thousand('cat /etc/passwd >/dev/null'),
      { atMost: 1.5 },
    ),
    await offProcessorOf(`--destinations=${destination}`, () =>
      measure(
        'A download of 1 GB by curl',
        `curl -fsSo /dev/null ${destination}`,
        { atMost: 1.1 },
      ),
    ),
    await measure(
      '`grep -r` through /usr/share',
      'grep -rc x /usr/share >/dev/null',
    ),
  ];
  server.close();
  await Promise.all([ours.close(), theirs.close()]);
  await bench.owner.settles(id);
  return figures;
}
