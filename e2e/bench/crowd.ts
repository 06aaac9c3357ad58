import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../api/Client.ts';
import type { Bench } from './Bench.ts';
import { alone, compare, type Figure, interleave } from './figures.ts';
import {
  echoes,
  flood,
  percentiles,
  rawShells,
  settleDisk,
} from './terminal.ts';
import { attachOurs, type Tty } from './ttys.ts';

export const crowdSize = 50;

/** The others' echoes while one floods, and the flood's rate in MB/s. */
function besideFlood(ttys: Tty[]) {
  let round = 0;
  return async () => {
    // Another each time, or its recording would reach the limit.
    const flooder = ttys[round++];
    const typists = ttys.filter(tty => tty !== flooder);
    flooder.type(flood(8e10));
    await sleep(200);
    const [began, before] = [performance.now(), flooder.received];
    const samples = await echoes(typists, 6 * typists.length);
    const rate =
      (flooder.received - before) / (performance.now() - began) / 1000;
    flooder.type('\x03');
    await flooder.prompt();
    await settleDisk();
    return { samples, rate };
  };
}

export async function crowd(bench: Bench): Promise<Figure[]> {
  const clients = bench.app.crowd.map(
    account => new Client(account, bench.portal),
  );
  // So that code which is loaded on first use is not counted.
  const first = await bench.shell();
  await first.tty.close();
  await bench.owner.settles(first.id);

  const empty = await bench.portal.heldMiB();
  const sessions = [];
  for (let at = 0; at < crowdSize; at += 10)
    sessions.push(
      ...(await Promise.all(
        clients.slice(at, at + 10).map((client, index) =>
          bench.shell(client, {
            mode: 'live',
            restart: false,
            pod: bench.app.pods[at + index],
          }),
        ),
      )),
    );
  const idle = await bench.portal.heldMiB();
  const ours = sessions.map(({ tty }) => tty);
  const theirs = await rawShells(bench, crowdSize);
  const loaded = await interleave(5, besideFlood(ours), besideFlood(theirs));
  await Promise.all(theirs.map(tty => tty.close()));

  const [{ id, tty: stalled }] = sessions.slice(-1);
  const typists = ours.slice(0, -1);
  const grew: number[] = [];
  const beside = await interleave(
    3,
    async () => {
      const before = await bench.portal.heldMiB();
      stalled.acknowledges = false;
      stalled.type(flood(8e10));
      await sleep(1000);
      const samples = await echoes(typists, 6 * typists.length);
      grew.push(1024 * ((await bench.portal.heldMiB()) - before));
      stalled.acknowledges = true;
      await attachOurs(clients[crowdSize - 1], id, stalled);
      stalled.type('\x03');
      await stalled.prompt();
      return samples;
    },
    () => echoes(typists, 6 * typists.length),
  );
  await Promise.all(ours.map(tty => tty.close()));

  return [
    compare(
      'Echo p99, 50 sessions open, one flooding',
      'ms',
      '50 `kubectl attach -it`',
      percentiles(
        loaded.map(rounds => rounds.map(({ samples }) => samples)),
        0.99,
      ),
      { atMost: 4 },
    ),
    compare(
      'That flood, meanwhile',
      'MB/s',
      '50 `kubectl attach -it`',
      loaded.map(rounds => rounds.map(({ rate }) => rate)),
      { atLeast: 0.5 },
    ),
    compare(
      'Echo p50 beside a stalled browser',
      'ms',
      'none stalled',
      percentiles(beside, 0.5),
    ),
    alone('Memory that a stalled browser holds', 'KiB', grew),
    alone('Memory of an idle session', 'KiB', [
      (1024 * (idle - empty)) / crowdSize,
    ]),
  ];
}
