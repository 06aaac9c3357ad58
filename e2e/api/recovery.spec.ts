import { randomBytes } from 'node:crypto';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell, prompt, Terminal } from './Terminal.ts';
import { leftovers, recorded } from './traces.ts';

// Each starts several backends, one after another.
test.describe.configure({ timeout: 360_000 });

for (const database of ['sqlite', 'postgres']) {
  test(
    `on ${database}, a restarted backend finishes the start, the session and the end that the old one left`,
    { tag: '@full' },
    async ({ newPortal, newApp }) => {
      const portal = await newPortal({
        database,
        config: { glidepath: { breakglass: { clocks: { takeover: '6s' } } } },
      });
      const app = await newApp({ portal });
      const owner = ownerOf(app);
      const crash = async () => {
        await portal.backend.kill();
        await portal.backend.start();
      };

      const { id, state } = await owner.start(requestFor(app));
      expect(state).toBe('starting');
      await crash();
      await owner.reaches(id, 'active');
      const shell = await new Terminal(owner, id).connect();
      await shell.shows(prompt);

      // Typed ahead, so it is journaled and echoed but not yet run when the backend dies.
      shell.type('count=0; sleep 3\r');
      shell.type('count=$((count + 1)) # ahead\r');
      await shell.shows('# ahead');
      await crash();
      await shell.connect();
      expect(await shell.run('echo $count')).toBe('1');

      await owner.post(`/sessions/${id}/end`);
      await crash();
      expect(await owner.reaches(id, 'ended')).toMatchObject({
        endReason: 'ended',
        recording: { sha256: expect.any(String) },
      });
      expect(await leftovers(app.namespace)).toEqual([]);
      const cast = await owner.recording(id);
      expect(
        recorded(cast, 'o').subarray(0, shell.offset).equals(shell.bytes),
      ).toBe(true);
      expect(`${recorded(cast, 'i')}`.match(/# ahead/g)).toHaveLength(1);
    },
  );
}

test('another backend takes over from a frozen one, whose attach stays open, and the frozen one then changes nothing', async ({
  newPortal,
  newApp,
}) => {
  const shared = {
    database: 'postgres',
    config: {
      backend: {
        database: { prefix: `replicas_${randomBytes(4).toString('hex')}_` },
      },
    },
  };
  const frozen = await newPortal(shared);
  const [app, second] = await Promise.all([
    newApp({ portal: frozen }),
    newPortal(shared),
  ]);
  const before = await openShell(app, { mode: 'live' });
  await before.run('kept=yes');
  await before.shows(prompt);
  const owner = new Client(await signInAccount(app.owner.name, second), second);

  await frozen.backend.freeze();
  before.type('echo sent to the frozen backend\r');
  const shownBefore = before.offset;
  const after = await new Terminal(owner, before.id).connect();
  // More than a frozen attach can buffer before it blocks its stream for everyone.
  after.type(
    "head -c 24000000 /dev/zero | tr '\\0' x; echo; echo $kept$kept\r",
  );
  await after.shows('yesyes');
  expect(after.messages.filter(({ connected }) => connected === false)).toEqual(
    [],
  );

  await frozen.backend.thaw();
  await before.closed;
  expect(before.offset).toBe(shownBefore);
  expect(await after.run('echo after the thaw')).toBe('after the thaw');
  await owner.end(after.id);
  const cast = await owner.recording(after.id);
  expect(recorded(cast, 'o').equals(after.bytes)).toBe(true);
  expect(cast.includes('sent to the frozen backend')).toBe(false);
});
