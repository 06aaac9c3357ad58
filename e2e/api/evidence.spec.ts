import { readFileSync } from 'node:fs';
import { signInAccount } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { labPortal } from '../support/portal.ts';
import { Client } from './Client.ts';
import { openShell, prompt } from './Terminal.ts';

async function enter(shell, keys, shown) {
  shell.type(keys);
  await shell.shows(shown);
  await shell.shows(prompt);
}

async function finish({ client, id }) {
  await client.end(id);
  await client.settles(id);
}

const contentRoutes = [
  'recording',
  'transcript',
  'commands',
  'activity',
  'evidence',
];

test('a recording is transcribed, found by those who may play it, and can be quarantined', async ({
  app,
}) => {
  const [teammate, admin, auditor, outsider] = [
    app.teammate,
    app.admin,
    await signInAccount('auditor'),
    await signInAccount('outsider'),
  ].map(account => new Client(account));
  const shell = await openShell(app);
  const { id, client: owner } = shell;
  const path = `/etc/${app.name}/db.yaml`;
  const long = `echo ${'wraps-'.repeat(20)}$((6*7))`;
  await enter(shell, `lx\x7fs --force ${path}\r`, 'unrecognized option');
  // The caret goes to the start of a line that wraps, and back.
  await enter(shell, `${long.slice(1)}\x01e\r`, /wraps-42\n/);
  await enter(shell, '\x1b[A\x1b[A\r', /option[^]*option/);
  shell.type('read -rsp "$((1+1))nd word: " word\r');
  await shell.shows('2nd word: ');
  await enter(shell, 'never-echoed\r', /2nd word: .*\$ $/);
  await finish(shell);
  const found = async (client, q) => (await client.search(q)).items;
  const statuses = (client, sessionId, routes) =>
    Promise.all(
      routes.map(async route => {
        const response = await client.fetch(`/sessions/${sessionId}/${route}`);
        await response.arrayBuffer();
        return response.status;
      }),
    );

  await test.step('the commands are as bash took them, and the transcript as it was shown', async () => {
    const { items } = await owner.get(`/sessions/${id}/commands`);
    expect(items.map(({ text }) => text)).toEqual([
      `ls --force ${path}`,
      long,
      `ls --force ${path}`,
      'read -rsp "$((1+1))nd word: " word',
    ]);
    const transcript = await (
      await owner.fetch(`/sessions/${id}/transcript`)
    ).text();
    expect(transcript).toContain(`$ ${long}\n${'wraps-'.repeat(20)}42\n`);
    expect(transcript).not.toMatch(/\p{Cc}(?<!\n)|never-echoed/u);
    for (const client of [owner, teammate, admin, auditor])
      expect(await found(client, `--force ${path}`)).toMatchObject(
        [
          items[2],
          items[0],
          { kind: 'program', text: `ls --color=auto --force ${path}` },
        ].map(hit => ({ ...hit, sessionId: id })),
      );
    expect(await found(outsider, path)).toEqual([]);
  });

  await test.step('its timeline has whoever found a line of it, played it or saved it', async () => {
    await auditor.fetch(`/sessions/${id}/recording`, {
      headers: { range: 'bytes=0-' },
    });
    await auditor.recording(id);
    const { items } = await owner.get(`/sessions/${id}/events`);
    const actions = ['search', 'play', 'download'];
    expect(
      items
        .filter(({ actor }) => actor === 'user:default/auditor')
        .map(({ type }) => type),
    ).toEqual(actions);
    const trail = await admin.get(`/audit?actor=auditor&sessionId=${id}`);
    expect(trail.items.map(({ type }) => type).reverse()).toEqual(actions);
  });

  await test.step('a query is in neither the log nor the audit trail', async () => {
    await found(owner, `leaked${app.name}`);
    await owner.fetch(`/search?q=leaked${app.name}`);
    const { items } = await auditor.get(
      `/audit?type=search&actor=${app.owner.name}`,
    );
    expect(items.map(({ details }) => details)).toEqual([
      { sessions: [] },
      {},
      { sessions: [id] },
    ]);
    const log = readFileSync(labPortal.log, 'utf8');
    expect(log).toContain('POST /api/breakglass/search HTTP');
    expect(log).not.toContain(`leaked${app.name}`);
  });

  await test.step('a sensitive one is closed to other owners and auditors, and its output is never indexed', async () => {
    const sensitive = await openShell(app, { volumeAccess: true });
    await enter(
      sensitive,
      `echo secret$((1+1))${app.name}\r`,
      `secret2${app.name}`,
    );
    await finish(sensitive);
    expect(await found(owner, `secret2${app.name}`)).toEqual([]);
    for (const [client, may] of [
      [owner, true],
      [admin, true],
      [teammate, false],
      [auditor, false],
    ]) {
      expect(await found(client, `echo secret ${app.name}`)).toHaveLength(
        may ? 1 : 0,
      );
      expect(await statuses(client, sensitive.id, contentRoutes)).toEqual(
        contentRoutes.map(() => (may ? 200 : 403)),
      );
      expect(
        await statuses(client, sensitive.id, [
          'manifest',
          'evidence?manifestOnly=true',
        ]),
      ).toEqual([200, 200]);
    }
    const report = await auditor.get('/report');
    expect(report.byApp).toContainEqual(
      expect.objectContaining({
        entityRef: app.entityRef,
        sessions: 2,
        sensitive: 1,
      }),
    );
  });

  await test.step('a quarantined one is open to admins alone, and found by nobody', async () => {
    const original = await owner.recording(id);
    await admin.post(`/sessions/${id}/quarantine`, {
      reason: 'It caught a password',
    });
    for (const client of [owner, teammate, auditor])
      expect(await statuses(client, id, contentRoutes)).toEqual([
        403, 403, 403, 403, 403,
      ]);
    expect(await statuses(admin, id, contentRoutes)).toEqual([
      200, 200, 200, 200, 200,
    ]);
    expect((await admin.recording(id)).equals(original)).toBe(true);
    expect(await found(admin, path)).toEqual([]);
  });
});
