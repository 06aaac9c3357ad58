import { setTimeout as sleep } from 'node:timers/promises';
import { run } from 'lab';
import { apply, kubectl } from '../support/kubectl.ts';
import type { Bench } from './Bench.ts';
import {
  compare,
  type Figure,
  interleave,
  percentile,
  timed,
} from './figures.ts';
import { startKubectl, startOurs, type Tty } from './ttys.ts';

const image = process.env.LAB_DEBUG_IMAGE;

/** Lines of 80 bytes, as a log has them. */
export const flood = (bytes: number) =>
  `yes ${'x'.repeat(78)} | head -n ${bytes / 80}\r`;

/** A flood's container log is on the database's disk here, where the next round's commits would wait for it. */
export async function settleDisk(): Promise<void> {
  await run(['sync']);
  await sleep(500);
}

export async function starts(bench: Bench): Promise<Figure[]> {
  const { app, owner } = bench;
  let copies = 0;
  // The last session's cleanup, and the kubelet's, must not slow the next.
  // The length varies so that neither side falls into step with the kubelet, which looks at its containers once a second.
  const rest = () => sleep(1000 + 1000 * Math.random());

  async function ours(choices: object) {
    const id = await bench.request(choices);
    const ms = await timed(async () => (await startOurs(owner, id)).prompt());
    await owner.end(id);
    await owner.settles(id);
    await rest();
    return ms;
  }
  async function theirs(copy?: string) {
    const began = performance.now();
    const tty = startKubectl(
      bench,
      `debug ${app.pod} -it --quiet --profile=restricted --image=${image} ${copy ? `--copy-to=${copy}` : ''} -- bash`,
    );
    await tty.prompt();
    const ms = performance.now() - began;
    await tty.close();
    if (copy) await kubectl(['delete', 'pod', copy, '--grace-period=1'], app);
    await rest();
    return ms;
  }

  const copy = await interleave(
    9,
    () => ours({}),
    () => theirs(`copy-${++copies}`),
  );
  const held = await interleave(
    9,
    () => ours({ processAccess: true, volumeAccess: true }),
    () => theirs(`copy-${++copies}`),
  );
  const live = await interleave(
    9,
    () => ours({ mode: 'live', restart: false }),
    theirs,
  );
  return [
    compare('Start to first prompt, live', 'ms', '`kubectl debug -it`', live, {
      atMost: 0.5,
    }),
    compare(
      'Start to first prompt, default copy',
      'ms',
      '`kubectl debug -it --copy-to`',
      copy,
      { atMost: 0.7 },
    ),
    compare(
      'Start to first prompt, held copy with process access',
      'ms',
      '`kubectl debug -it --copy-to`',
      held,
      { atMost: 1.3 },
    ),
  ];
}

/** Plain shells of the same image, each attached by a kubectl of its own. */
export async function rawShells(bench: Bench, count: number): Promise<Tty[]> {
  const { app } = bench;
  const name = `shells-${count}`;
  const containers = Array.from({ length: count }, (_, index) => ({
    name: `shell-${index}`,
    image,
    stdin: true,
    tty: true,
  }));
  const spec = {
    containers,
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 1,
  };
  await apply(
    [{ apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec }],
    app,
  );
  await kubectl(
    ['wait', '--for=condition=Ready', `pod/${name}`, '--timeout=300s'],
    app,
  );
  const ttys: Tty[] = [];
  for (const container of containers) {
    const tty = startKubectl(
      bench,
      `attach ${name} -it --quiet -c ${container.name}`,
    );
    await tty.prompt();
    ttys.push(tty);
  }
  return ttys;
}

/** Types at each in turn, a key at a time. */
export async function echoes(ttys: Tty[], keys: number): Promise<number[]> {
  const samples: number[] = [];
  for (let key = 0; key < keys; key++) {
    const tty = ttys[key % ttys.length];
    samples.push(await tty.echo());
    await sleep(5);
  }
  // Or the line would wrap, and the echo of a key be more than one write.
  ttys.forEach(tty => tty.type('\x15'));
  await sleep(200);
  return samples;
}

export const percentiles = (sides: number[][][], share: number) =>
  sides.map(rounds => rounds.map(samples => percentile(samples, share)));

export async function relay(bench: Bench, keys = 300): Promise<Figure[]> {
  const { id, tty: ours } = await bench.shell();
  const [theirs] = await rawShells(bench, 1);
  const baseline = '`kubectl attach -it`';

  const typing = (tty: Tty) => async () => {
    const samples: number[] = [];
    while (samples.length < keys) samples.push(...(await echoes([tty], 50)));
    return samples;
  };
  const typed = await interleave(7, typing(ours), typing(theirs));

  const megabytes = 20;
  const flooding = (tty: Tty) => async () => {
    const ms = await timed(() => {
      tty.type(flood(megabytes * 1e6));
      return tty.shows(/xx\r\n.*\$ $/);
    });
    await settleDisk();
    return (1000 * megabytes) / ms;
  };
  const flooded = await interleave(7, flooding(ours), flooding(theirs));

  await Promise.all([ours.close(), theirs.close()]);
  await bench.owner.settles(id);
  return [
    compare('Keystroke echo, p50', 'ms', baseline, percentiles(typed, 0.5), {
      atMost: bench.portal.database === 'sqlite' ? 2.5 : 3.5,
    }),
    compare('Keystroke echo, p99', 'ms', baseline, percentiles(typed, 0.99), {
      atMost: 4,
    }),
    compare('Output flood', 'MB/s', baseline, flooded, { atLeast: 0.9 }),
  ];
}
