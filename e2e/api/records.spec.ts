import { readFileSync } from 'node:fs';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { Client, ownerOf, requestFor } from './Client.ts';
import { openShell } from './Terminal.ts';
import { leftovers, processesNamed, recorded, withDatabase } from './traces.ts';

test('each step is an audit event, and a journal that fails stops the session before a byte goes unrecorded', async ({
  newPortal,
  newApp,
}) => {
  const portal = await newPortal();
  const app = await newApp({ portal });
  const shell = await openShell(app, { mode: 'live', restart: false });
  const name = `bash-${shell.id}`;
  shell.type(`exec -a ${name} bash\r`);
  await shell.run('true');
  expect(processesNamed(name)).toBe(1);
  await new Client(await signInAccount('outsider', portal), portal).refusal(
    'POST',
    `/sessions/${shell.id}/end`,
  );

  withDatabase(portal, database =>
    database.exec(
      "create trigger full before insert on journal begin select raise(fail, 'the disk is full'); end",
    ),
  );
  shell.type('echo unrecorded\r');
  await shell.tells({ type: 'ended', reason: 'recording-failed' });
  expect((await shell.client.reaches(shell.id, 'ended')).endDetail).toContain(
    'the disk is full',
  );
  await expect.poll(() => processesNamed(name)).toBe(0);
  expect(await leftovers(app.namespace)).toEqual([]);
  expect(shell.text).not.toContain('unrecorded');
  expect(
    recorded(await shell.client.recording(shell.id), 'o').equals(shell.bytes),
  ).toBe(true);

  const events = withDatabase(portal, database =>
    database
      .prepare(
        // The anchor's place among the last three is the log's to decide.
        "select type, actor from audit_events where session_id = ? and type != 'anchor' order by serial",
      )
      .all(shell.id),
  );
  const owner = app.owner.ref;
  expect(events.map(({ type, actor }) => [type, actor])).toEqual([
    ['request', owner],
    ['start', owner],
    ['activate', null],
    ['attach', owner],
    ['refusal', 'user:default/outsider'],
    ['end', null],
    ['seal', null],
    ['finish', null],
    ['download', owner],
  ]);
  expect(readFileSync(portal.log, 'utf8')).toMatch(
    new RegExp(`session-finish.*${shell.id}`),
  );
});

test('a portal with no store refuses every request', async ({
  newPortal,
  newApp,
}) => {
  const portal = await newPortal({
    config: { glidepath: { breakglass: { recordings: null } } },
  });
  const app = await newApp({ portal, until: 'created' });
  expect(
    await ownerOf(app).refusal('POST', '/sessions', requestFor(app)),
  ).toEqual({
    status: 503,
    code: 'not-configured',
    message: expect.stringContaining('recordings are not configured'),
  });
});
