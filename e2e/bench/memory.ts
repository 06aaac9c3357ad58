import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from './Bench.ts';
import { compare, type Figure } from './figures.ts';
import { flood } from './terminal.ts';

/** The backend's peak over a recording's whole life: relayed, sealed, anchored, indexed, and downloaded in each form. */
export async function memory(bench: Bench): Promise<Figure[]> {
  const { owner } = bench;

  async function life(megabytes: number): Promise<void> {
    const { id, tty } = await bench.shell();
    tty.type(flood(megabytes * 1e6));
    await tty.shows(/xx\r\n.*\$ $/);
    await tty.close();
    await owner.settles(id);
    for (const route of ['recording', 'evidence', 'transcript']) {
      const { body } = await owner.fetch(`/sessions/${id}/${route}`);
      await body!.pipeTo(new WritableStream());
    }
  }

  async function peaks(megabytes: number) {
    const over = new AbortController();
    const held: number[] = [];
    const resident = await bench.portal.peakMiB(async () => {
      const living = life(megabytes).finally(() => over.abort());
      while (!over.signal.aborted) {
        held.push(await bench.portal.heldMiB());
        await Promise.race([living, sleep(1000)]);
      }
      await living;
    });
    return { held: Math.max(...held), resident };
  }

  await life(2);
  const small = await peaks(20);
  const large = await peaks(200);
  return (['held', 'resident'] as const).map(kind =>
    compare(
      `Peak ${kind} memory over a 200 MB recording`,
      'MiB',
      '20 MB',
      [[large[kind]], [small[kind]]],
      kind === 'held' ? { atMost: 1.25 } : undefined,
    ),
  );
}
