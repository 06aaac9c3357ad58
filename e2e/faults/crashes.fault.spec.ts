import { Client, requestFor } from '../api/Client.ts';
import { openShell, prompt, Terminal } from '../api/Terminal.ts';
import { expect, test } from '../support/fixtures.ts';
import { expectTidy, expectWhole, leaveWitness } from './aftermath.ts';
import { Tripwire } from './Tripwire.ts';

test.describe.configure({ timeout: 600_000 });

// Each step's effect has happened, and the statement that would record it never arrives.
const startSteps = {
  'the header is stored': 'set "bucket"',
  'the grant is made': '"step":"launch"',
  'the container is launched': '"step":"attach"',
  'the shell is attached': 'set "active_at"',
};
const endSteps = {
  'the shell is stopped': 'set "channel_key" = $1 where',
  'the pod is recycled': 'set "pod_outcome"',
  'the grant is deleted and the file stored': 'set "sealed"',
  'the journal is emptied': 'set "channel_key" = $1, "progress"',
  'the session is over': 'set "lease_until" = $1, "delay"',
};

for (const mode of ['copy', 'live']) {
  test(
    `a backend that is killed at each step of a ${mode} session's start and end leaves nothing undone`,
    { tag: '@full' },
    async ({ newPortal, newApp }) => {
      const tripwire = new Tripwire();
      const database = {
        connection: { port: await tripwire.listen() },
        // Each trap keeps one.
        knexConfig: { pool: { max: 30 } },
      };
      const portal = await newPortal({
        database: 'postgres',
        config: { backend: { database } },
      });
      const steps = Object.values({ ...startSteps, ...endSteps });
      const app = await newApp({
        portal,
        crowd: steps.length,
        replicas: mode === 'live' ? steps.length : 1,
      });
      const [clients, choices] = [
        app.crowd.map(account => new Client(account, portal)),
        steps.map((_, index) => ({ mode, pod: app.pods[index] ?? app.pod })),
      ];

      const trapped = await Promise.all(
        steps.map(async (statement, index) => {
          const client = clients[index];
          if (Object.values(startSteps).includes(statement)) {
            const { id } = await client.post(
              '/sessions',
              requestFor(app, choices[index]),
            );
            const tripped = tripwire.at(id, statement);
            client.post(`/sessions/${id}/start`).catch(() => {});
            await tripped;
            return new Terminal(client, id);
          }
          const shell = await openShell(app, choices[index], client);
          await leaveWitness(shell);
          const tripped = tripwire.at(shell.id, statement);
          await client.post(`/sessions/${shell.id}/end`);
          await tripped;
          return shell;
        }),
      );
      await portal.backend.kill();
      await portal.backend.start();

      await Promise.all(
        trapped.map(async shell => {
          if (!shell.socket) {
            await shell.client.reaches(shell.id, 'active');
            await (await shell.connect()).shows(prompt);
            await leaveWitness(shell);
            await shell.client.end(shell.id);
          }
          await expectWhole(shell);
          const { items } = await shell.client.get(
            `/sessions/${shell.id}/events`,
          );
          const count = type =>
            items.filter(event => event.type === type).length;
          expect(
            ['start', 'activate', 'end', 'seal', 'finish'].map(count),
          ).toEqual([1, 1, 1, 1, 1]);
          expect(count('takeover')).toBeGreaterThan(0);
        }),
      );
      await expectTidy(app);
    },
  );
}
