import { gunzipSync } from 'node:zlib';
import type { Report } from '@tower/plugin-breakglass-common/internal';
import { ownerOf } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import type { DebugPages } from './DebugPages.ts';
import { inspect } from './inspect.ts';
import { test } from './people.ts';
import { record } from './recorded.ts';

async function search(pages: DebugPages, words: string) {
  await pages.page.getByRole('textbox', { name: 'Words' }).fill(words);
  await pages.button('Search').click();
}

const unpacked = (archive: Buffer) => gunzipSync(archive).toString();

test(
  'a search leads to the second in a long recording, which an admin quarantines and finds in the trail and the report',
  { tag: '@full' },
  async ({ app, visit }) => {
    test.slow();
    const path = `/etc/${app.name}/db.yaml`;
    const id = await record(app, app.owner, [
      ['echo first$((1+1))', 'first2'],
      // About six segments.
      ['yes $(printf %0100d 0) | head -n 14000; echo flooded$?', 'flooded0'],
      [`ls ${path}`, 'No such file'],
      ['sleep 0.2; echo last$((1+2))', 'last3'],
    ]);
    const owner = await visit(app.owner, '/breakglass/search');
    const { page } = owner;
    const hits = page.getByRole('list', { name: 'Results' }).getByRole('link');

    await test.step('search, and jump', async () => {
      await expect(async () => {
        await search(owner, path);
        await expect(hits).toHaveCount(3, { timeout: 3000 });
      }).toPass({ timeout: 60_000 });
      await inspect(page, 'search', () =>
        expect(hits).toHaveText([/Output$/, /Command$/, /Program$/]),
      );
      expect(page.url()).not.toContain('yaml');
      await expect(owner.link('Report')).toHaveCount(0);

      await hits.filter({ hasText: 'No such file' }).click();
      await inspect(page, 'player-partial', async () => {
        await expect(owner.screen).toContainText('No such file');
        await expect(page.getByText('This screen was rebuilt')).toBeVisible();
      });
      await expect(owner.button('Play')).toBeVisible();
      await expect(owner.screen).not.toContainText('last3');
      await expect(owner.check('Hash')).toContainText(
        /Partly checked.*segments 1, \d–\d of \d/,
      );
      await owner.button('Check the whole file').click();
      await expect(owner.check('Hash')).toContainText('Passed');
    });

    await test.step('commands, keystrokes, the transcript and the files', async () => {
      await owner.button(/echo first/).click();
      await expect(owner.screen).toContainText('echo first');
      await expect(page.getByText('This screen was rebuilt')).toBeHidden();

      await inspect(page, 'player-keystrokes', async () => {
        await page.getByRole('tab', { name: 'Keystrokes' }).click();
        await owner.button(/echo last.* ?Enter$/).click();
        await expect(owner.screen).toContainText('No such file');
      });
      await owner.button('Show it here').click();
      await expect(owner.panel('Transcript')).toContainText(
        /first2[^]*only its beginning/,
      );
      expect(`${await owner.download('Transcript')}`).toContain('last3');
      const cast = await ownerOf(app).recording(id);
      expect((await owner.download('Cast')).equals(cast)).toBe(true);
      expect(unpacked(await owner.download('Evidence archive'))).toContain(
        'last3',
      );
      await expect(owner.panel('Evidence')).toContainText(
        /Anchored .* after the session ended.*Retained until.*by the bucket's lock/,
      );
      await expect(owner.button('Quarantine')).toHaveCount(0);
    });

    const admin = await visit(app.admin, `/breakglass/sessions/${id}`);
    const reason = 'It caught a <b>password</b>';

    await test.step('quarantine', async () => {
      const dialog = admin.page.getByRole('dialog');
      await inspect(admin.page, 'quarantine', async () => {
        await admin.button('Quarantine').click();
        await admin.button('Quarantine it').click();
        await expect(dialog).toContainText('Say why.');
      });
      await admin.submit('Quarantine it', reason);
      await expect(dialog).toHaveCount(0);
      await expect(admin.link('Play the recording')).toBeVisible();

      await page.reload();
      await inspect(page, 'quarantined', () =>
        expect(page.getByText(reason)).toBeVisible(),
      );
      await expect(owner.screen).toHaveCount(0);
      const manifestOnly = unpacked(await owner.download('Manifest'));
      expect(manifestOnly).toContain(app.owner.ref);
      expect(manifestOnly).not.toContain('last3');
      await page.goBack();
      await expect(page.getByText('No recording that you may')).toBeVisible();
    });

    await test.step('the audit trail', async () => {
      await admin.link('All sessions').click();
      await admin.link('Audit trail').click();
      await admin.page.getByRole('textbox', { name: 'Session' }).fill(id);
      const event = admin.page.getByRole('row', { name: /quarantine/ });
      await inspect(admin.page, 'audit', async () => {
        await expect(event.filter({ hasText: app.admin.name })).toBeVisible();
        await event.getByText(/\d field/).click();
        await expect(event.getByText(reason)).toBeVisible();
      });
    });

    await test.step('the report', async () => {
      await admin.link('Report').click();
      await inspect(admin.page, 'report', async () => {
        await expect(
          admin.page.getByRole('img', { name: /sessions by week/ }),
        ).toBeVisible();
      });
      await expect(
        admin
          .panel('By app')
          .getByRole('row', { name: app.name })
          .getByRole('cell'),
      ).toHaveText(['1', '1', '0', '0', '0', '1']);
      expect(`${await admin.download('CSV')}`).toContain(app.entityRef);
      const report: Report = JSON.parse(`${await admin.download('JSON')}`);
      expect(report.byPerson.map(row => row.person)).toContain(app.owner.ref);
      expect(
        unpacked(await admin.download('Manifests and audit chain')),
      ).toContain(`sessions/${id}/manifest.json`);
    });
  },
);
