import { randomBytes } from 'node:crypto';
import { claimPort } from 'lab';
import { Client } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { scrape } from '../support/metrics.ts';
import { expectTidy, expectWhole, leaveWitness } from './aftermath.ts';
import { Tripwire } from './Tripwire.ts';

test.describe.configure({ timeout: 900_000 });

/** Opens a live shell that counts until a key is pressed, so that no fault can miss the stream. */
async function counting(app) {
  const shell = await openShell(app, { mode: 'live', restart: false });
  await leaveWitness(shell);
  shell.type(
    'n=0; stty -echo; until read -t 0; do echo "line $((++n))"; sleep 0.02; done; echo "stopped at $n"\r',
  );
  await shell.shows('line 20\n');
  return shell;
}

async function expectUnbroken(shell) {
  const resumedAt = shell.offset;
  await expect.poll(() => shell.offset).toBeGreaterThan(resumedAt + 200);
  shell.type('\r');
  await shell.shows(/stopped at \d+\n/);
  const total = Number(/stopped at (\d+)/.exec(shell.text)[1]);
  expect(shell.text.match(/line \d+/g)).toEqual(
    Array.from({ length: total }, (_, index) => `line ${index + 1}`),
  );
}

test(
  'a session outlasts the loss of each service in turn, and the metrics show what waits',
  { tag: '@full' },
  async ({ newPortal, newApp, service }) => {
    const metricsPort = claimPort();
    const portal = await newPortal({
      database: 'postgres',
      env: { LAB_METRICS_PORT: `${metricsPort}` },
    });
    const app = await newApp({ portal });
    const waiting = work =>
      expect.poll(
        async () =>
          (await scrape(metricsPort))[`breakglass_backlog{work="${work}"}`],
      );

    for (const [name, works] of [
      ['minio', ['sealing', 'shipping']],
      ['rekor', ['anchoring']],
      ['apiserver', ['cleanup']],
    ]) {
      await test.step(`${name}, in mid-stream and again at the end`, async () => {
        const shell = await counting(app);
        expect(
          (await scrape(metricsPort))[
            'breakglass_open_sessions{state="active"}'
          ],
        ).toBe(1);
        await service(name, 'kill');
        await service(name, 'start');
        await expectUnbroken(shell);

        await service(name, 'kill');
        await shell.client.post(`/sessions/${shell.id}/end`);
        for (const work of works) {
          await waiting(work).toBeGreaterThan(0);
          await expect
            .poll(
              async () =>
                (await scrape(metricsPort))[
                  `breakglass_backlog_age_seconds{work="${work}"}`
                ],
            )
            .toBeGreaterThan(3);
        }
        await service(name, 'start');
        await expectWhole(shell);
        await expectTidy(app);
        for (const work of works) await waiting(work).toBe(0);
      });
    }

    await test.step('the database, which stops the session before a byte goes unrecorded', async () => {
      const shell = await counting(app);
      await service('postgres', 'stop');
      await shell.tells({ type: 'ended', reason: 'recording-failed' });
      await service('postgres', 'start');
      await expectWhole(shell);
      await expectTidy(app);
    });

    const metrics = await scrape(metricsPort);
    expect(metrics.breakglass_time_to_prompt_seconds_count).toBe(4);
    expect(metrics.breakglass_relay_delay_seconds_count).toBeGreaterThan(20);
  },
);

test(
  'a second backend carries on from one that is stopped, killed, or frozen inside a transaction',
  { tag: '@full' },
  async ({ newPortal, newApp }) => {
    const tripwire = new Tripwire();
    const prefix = `replicas_${randomBytes(4).toString('hex')}_`;
    const replica = more =>
      newPortal({
        database: 'postgres',
        config: { backend: { database: { prefix, ...more } } },
      });
    const first = await replica({
      connection: { port: await tripwire.listen() },
    });
    const [app, second] = await Promise.all([
      newApp({ portal: first }),
      replica(),
    ]);
    const elsewhere = new Client(
      await signInAccount(app.owner.name, second),
      second,
    );
    const takeovers = async ({ id }) =>
      (await elsewhere.get(`/sessions/${id}/events`)).items.filter(
        ({ type }) => type === 'takeover',
      );

    const faults = {
      async 'SIGTERM, on which it tells the browser to reconnect'(shell) {
        await first.backend.stop();
        expect((await shell.closed).code).toBe(1012);
      },
      SIGKILL: () => first.backend.kill(),
      async "a freeze while it holds the session's row"(shell) {
        const tripped = tripwire.at(
          'insert into "audit_events"',
          shell.id,
          'extend',
        );
        shell.client.post(`/sessions/${shell.id}/extend`).catch(() => {});
        await tripped;
        first.backend.freeze();
      },
    };
    for (const [name, fault] of Object.entries(faults)) {
      await test.step(name, async () => {
        const shell = await counting(app);
        const home = shell.client;
        await fault(shell);
        // With no browser to ask for it.
        await expect
          .poll(() => takeovers(shell))
          .toMatchObject([{ details: { why: 'abandoned' } }]);
        shell.client = elsewhere;
        await shell.connect();
        first.backend.thaw();
        await first.backend.start();
        await expectUnbroken(shell);
        await home.end(shell.id);
        await expectWhole(shell);
        await expectTidy(app);
      });
    }
  },
);
