import { createHash } from 'node:crypto';
import { createReadStream, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { BUSYBOX_IMAGE, run } from 'lab';
import { Client } from '../api/Client.ts';
import { Cli } from '../cli/Cli.ts';
import { kubectl } from '../support/kubectl.ts';
import type { Bench } from './Bench.ts';
import {
  alone,
  compare,
  type Figure,
  interleave,
  percentile,
  timed,
} from './figures.ts';
import { echoes } from './terminal.ts';

const MiB = 1024 * 1024;

/** Each mebibyte is the same random one, which nothing on the way compresses. */
const podSpec = {
  securityContext: { runAsUser: 1000, runAsGroup: 1000 },
  terminationGracePeriodSeconds: 1,
  volumes: [{ name: 'data', emptyDir: {} }],
  containers: [
    {
      name: 'web',
      image: BUSYBOX_IMAGE,
      volumeMounts: [{ name: 'data', mountPath: '/data' }],
      command: [
        'sh',
        '-c',
        'cd /data; head -c 1048576 /dev/urandom >1; for n in 128 1024; do yes 1 | head -n $n | xargs cat >$n; done; sha256sum 1024 >sum; mv sum ready; sleep 36000',
      ],
      readinessProbe: {
        exec: { command: ['test', '-e', '/data/ready'] },
        periodSeconds: 5,
      },
    },
  ],
};

/** The whole command against the whole command, from a live pod to this machine's disk. */
export async function download(bench: Bench): Promise<Figure[]> {
  const { app, portal } = bench;
  const { name: namespace, pods } = await app.addNamespace({
    environment: 'data',
    podSpec,
  });
  const [pod] = pods;
  const { id, tty } = await bench.shell(bench.owner, {
    namespace,
    pod,
    mode: 'live',
    restart: false,
    volumeAccess: true,
    downloads: true,
  });
  const other = await bench.shell(new Client(app.teammate, portal));
  const cli = new Cli(app);
  const local = join(cli.home, 'file');
  const ours = (mebibytes: number) =>
    run(['breakglass', 'cp', `${id}:/mnt/app/data/${mebibytes}`, local], {
      env: cli.env,
    });
  const theirs = () =>
    kubectl(['cp', `${pod}:/data/1024`, local], { namespace });
  const [sum] = (
    await kubectl(['exec', pod, '--', 'cat', '/data/ready'], { namespace })
  ).split(' ');

  const speedOf = (copy: () => Promise<unknown>) => async () => {
    const ms = await timed(copy);
    const hash = createHash('sha256');
    await pipeline(createReadStream(local), hash);
    if (hash.digest('hex') !== sum) throw new Error('The file is not the same');
    rmSync(local);
    return (1024 * MiB) / 1000 / ms;
  };
  try {
    const speeds = await interleave(
      3,
      speedOf(() => ours(1024)),
      speedOf(theirs),
    );

    const typed: number[] = [];
    let isCopying = true;
    const type = async () => {
      while (isCopying) typed.push(...(await echoes([other.tty], 50)));
    };
    const paced = await speedOf(() =>
      Promise.all([ours(1024).finally(() => (isCopying = false)), type()]),
    )();

    const small = await bench.portal.peakMiB(() => ours(128));
    const large = await bench.portal.peakMiB(() => ours(1024));
    const log = await kubectl(['logs', pod, '-c', `breakglass-${id}`], {
      namespace,
    });
    await Promise.all([tty.close(), other.tty.close()]);
    return [
      compare('Download of 1 GiB', 'MB/s', '`kubectl cp`', speeds, {
        atLeast: 0.8,
      }),
      compare(
        'Peak resident memory over that',
        'MiB',
        '128 MiB',
        [[large], [small]],
        { atMost: 1.25 },
      ),
      alone("The container's log after all of them", 'kB', [log.length / 1000]),
      ...[50, 99].map(share =>
        alone(`Another session's echo meanwhile, p${share}`, 'ms', [
          percentile(typed, share / 100),
        ]),
      ),
      alone('The download, while that session types', 'MB/s', [paced]),
    ];
  } finally {
    await cli.close();
  }
}
