import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { inCheckout, postgresUrl, run } from 'lab';
import { Client, requestFor } from '../api/Client.ts';
import { type Account, createApp, signInAccount } from '../support/app.ts';
import { alone, compare, type Figure, percentile, timed } from './figures.ts';
import { MeteredPortal } from './MeteredPortal.ts';
import { startOurs, type Tty } from './ttys.ts';

const [few, many] = [100, 1000];
const sessionsPerPerson = 3;
const namespace = 'crowded';
const idleSeconds = 20;
/** Someone who also reads the output, and someone who never stops. */
const keysPerSecond = [2, 5];

/** The test harness's API server, which runs real supervisors and shells as processes. */
async function startCluster(app: string) {
  const harness = 'plugins/breakglass-backend/src/__testUtils__/harness';
  const child = spawn(
    process.execPath,
    [
      '--require=@backstage/cli/config/nodeTransform.cjs',
      ...[inCheckout(harness, 'clusterProcess.ts'), app, namespace, `${many}`],
    ],
    { stdio: ['pipe', 'pipe', 'inherit'] },
  );
  const answer = async () =>
    JSON.parse(`${(await once(child.stdout, 'data'))[0]}`);
  const { port, image } = await answer();
  const lab = {
    name: 'lab',
    url: `http://127.0.0.1:${port}`,
    skipTLSVerify: true,
  };
  return {
    image,
    locator: { type: 'config', clusters: [lab] },
    async calls(): Promise<number> {
      child.stdin.write('\n');
      return answer();
    },
    async stop() {
      child.stdin.end();
      await once(child, 'exit');
    },
  };
}

/** Every tenth types, each at moments of its own. Answers each round's p99. */
async function typingRounds(ttys: Tty[], rate: number): Promise<number[]> {
  const typists = ttys.filter((_, at) => at % 10 === Math.floor(at / 10) % 10);
  const rounds: number[] = [];
  for (let round = 0; round < 3; round++) {
    const samples: number[] = [];
    await Promise.all(
      typists.map(async tty => {
        for (let key = 0; key < 10 * rate; key++) {
          await sleep((2000 / rate) * Math.random());
          samples.push(await tty.echo());
        }
        tty.type('\x15');
      }),
    );
    await sleep(500);
    rounds.push(percentile(samples, 0.99));
  }
  return rounds;
}

/** The percentage of the machine's cores that is in use while `work` runs. */
async function coresInUse(work: () => Promise<unknown>): Promise<number> {
  const idleMs = () =>
    cpus().reduce((sum, { times }) => sum + times.idle, 0) / cpus().length;
  const before = idleMs();
  const ms = await timed(work);
  return 100 * (1 - (idleMs() - before) / ms);
}

async function databaseWork(name: string): Promise<number[]> {
  const row = await run([
    ...['psql', postgresUrl, '--no-align', '--tuples-only'],
    `--command=select xact_commit, tup_inserted + tup_updated + tup_deleted, (pg_current_wal_lsn() - '0/0') / 1024 from pg_stat_database where datname = '${name}'`,
  ]);
  return row.split('|').map(Number);
}

/** Half of the sessions are live and half are copies. Two backends share them. */
export async function thousand(): Promise<Figure[]> {
  const name = `app-${randomBytes(4).toString('hex')}`;
  const prefix = `${name.replace('-', '_')}_`;
  const cluster = await startCluster(name);
  const config = {
    backend: { database: { prefix } },
    kubernetes: { clusterLocatorMethods: [cluster.locator] },
    glidepath: {
      breakglass: {
        image: cluster.image,
        limits: { sessionsPerPerson },
      },
    },
  };
  const replica = () => MeteredPortal.start('postgres', config);
  const portals = [await replica(), await replica()];
  const app = await createApp({
    name,
    portal: portals[0],
    crowd: Math.ceil(many / sessionsPerPerson),
  });

  const ttys: Tty[] = [];
  const accounts: (Account | Promise<Account>)[] = [];
  async function openUpTo(count: number): Promise<void> {
    let next = ttys.length;
    const opener = async () => {
      for (let at = next++; at < count; at = next++) {
        const person = Math.floor(at / sessionsPerPerson);
        const portal = portals[person % portals.length];
        const account = app.crowd[person];
        accounts[person] ??=
          portal === app.portal ? account : signInAccount(account.name, portal);
        const client = new Client(await accounts[person], portal);
        const { id } = await client.post(
          '/sessions',
          requestFor(app, {
            namespace,
            pod: `web-${at}`,
            ...(at % 2 && { mode: 'live', restart: false }),
          }),
        );
        ttys[at] = await startOurs(client, id);
        await ttys[at].prompt();
      }
    };
    await Promise.all(Array.from({ length: 4 }, opener));
  }

  const costs = [
    ['API server calls', ''],
    ['Database transactions', ''],
    ['Database rows written', ''],
    ['WAL', 'KiB'],
  ];
  const work = async () => [
    await cluster.calls(),
    ...(await databaseWork(`${prefix}breakglass`)),
  ];
  async function measureAt(count: number) {
    await openUpTo(count);
    // Or the first would reach their idle timeout.
    for (const tty of ttys) await tty.echo();
    const p99s: number[][] = [];
    const busy: number[] = [];
    const resident = await portals[0].peakMiB(async () => {
      for (const rate of keysPerSecond)
        busy.push(
          await coresInUse(async () =>
            p99s.push(await typingRounds(ttys, rate)),
          ),
        );
    });
    const held = await portals[0].heldMiB();
    // PostgreSQL publishes an idle connection's counts this late.
    await sleep(10_000);
    const before = await work();
    await sleep(1000 * idleSeconds);
    const idle = (await work()).map((total, at) => total - before[at]);
    return { p99s, busy, resident, held, idle };
  }

  try {
    const small = await measureAt(few);
    const large = await measureAt(many);
    return [
      ...keysPerSecond.flatMap((rate, at) => [
        compare(
          `Echo p99 at ${many} sessions, a tenth typing ${rate} keys a second`,
          'ms',
          `at ${few}`,
          [large.p99s[at], small.p99s[at]],
          { atMost: 3 },
        ),
        compare('Cores in use meanwhile', '%', `at ${few}`, [
          [large.busy[at]],
          [small.busy[at]],
        ]),
      ]),
      ...(['held', 'resident'] as const).map(kind =>
        compare(`A backend's ${kind} memory`, 'MiB', `at ${few}`, [
          [large[kind]],
          [small[kind]],
        ]),
      ),
      // The difference leaves out what a backend costs with no session.
      ...large.idle.map((total, at) =>
        alone(`${costs[at][0]} of an idle session, a minute`, costs[at][1], [
          ((total - small.idle[at]) / (many - few)) * (60 / idleSeconds),
        ]),
      ),
    ];
  } finally {
    await Promise.all(portals.map(({ backend }) => backend.kill()));
    await Promise.all([cluster.stop(), app.remove()]);
  }
}
