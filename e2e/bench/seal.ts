import { Client } from '../api/Client.ts';
import type { Bench } from './Bench.ts';
import { alone, compare, type Figure, percentile, timed } from './figures.ts';
import { echoes } from './terminal.ts';

const megabytes = 250;
/** Of 80 bytes. No two are alike, so the index cannot fold them. */
const line = `%012.0f GET /orders 200 ${'x'.repeat(49)}`;

/** One person's echoes while another's large recording is sealed, anchored and indexed. */
export async function seal(bench: Bench): Promise<Figure[]> {
  const { owner } = bench;
  const { tty: typist } = await bench.shell(
    new Client(bench.app.teammate, bench.portal),
  );
  const typeUntil = async (isOver: (keys: number) => boolean) => {
    const samples: number[] = [];
    while (!isOver(samples.length))
      samples.push(...(await echoes([typist], 50)));
    return samples;
  };

  const { id, tty } = await bench.shell();
  tty.type(`seq -f '${line}' ${(megabytes * 1e6) / 80}\r`);
  await tty.shows(/xx\r\n.*\$ $/);
  const before = await typeUntil(keys => keys >= 1000);

  let took: number | undefined;
  const [, meanwhile] = await Promise.all([
    timed(() => tty.close().then(() => owner.settles(id))).then(
      ms => (took = ms),
    ),
    typeUntil(() => took !== undefined),
  ]);
  const quiet = [...before, ...(await typeUntil(keys => keys >= 1000))];
  await typist.close();

  return [
    ...[50, 99].map(rank =>
      compare(
        `Echo p${rank} while ${megabytes} MB is sealed and indexed`,
        'ms',
        'when quiet',
        [meanwhile, quiet].map(samples => [percentile(samples, rank / 100)]),
        { atMost: 2 },
      ),
    ),
    alone('That sealing and indexing', 's', [took! / 1000]),
  ];
}
