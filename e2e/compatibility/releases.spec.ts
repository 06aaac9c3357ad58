import { createHash } from 'node:crypto';
import { recorded } from '../api/traces.ts';
import { Desk } from '../evidence/Desk.ts';
import { expect, test } from '../support/fixtures.ts';
import { restoreDatabase } from './database.ts';
import { restoreObjects } from './objects.ts';
import { ask, clientOf, config, type Expected, Release } from './Release.ts';

for (const release of Release.all()) {
  const { name, database } = release;
  const json = (file: string) => JSON.parse(`${release.read(file)}`);

  test(`the archives that ${name} gave on ${database} still verify`, async () => {
    const desk = new Desk(test.info().outputPath());
    for (const [command, file] of [
      ['verify', 'evidence.tar.gz'],
      ['verify-audit', 'export.tar.gz'],
    ])
      expect(
        await desk.breakglass(
          ...[command, release.path(file)],
          ...['--trust', release.path('trust.json')],
        ),
      ).toEqual(['passed']);
  });

  test(`what ${name} stored on ${database} opens whole, under a new anchor key and log`, async ({
    newPortal,
  }) => {
    const { answers, downloads, quarter, unsealed }: Expected =
      json('expected.json.gz');
    await restoreObjects(json('objects.json.gz'));
    // The stored database has pinned another log.
    const logKey = await fetch(
      `${process.env.LAB_REKOR_URL}/api/v1/log/publicKey`,
    );
    const anchor = { rekorPublicKey: await logKey.text() };
    const portal = await newPortal({
      database,
      config: {
        glidepath: { breakglass: { ...config.glidepath.breakglass, anchor } },
      },
      prepare: own =>
        restoreDatabase(database, own, release.read('database.gz')),
    });
    const admin = await clientOf('admin', portal);

    await test.step('each answer has all that it had', async () => {
      // The timelines first, because the other calls add to them.
      const rank = (path: string) => (path.endsWith('/events') ? 0 : 1);
      for (const path of Object.keys(answers).sort(
        (a, b) => rank(a) - rank(b),
      )) {
        const answer = await ask<{ items?: { sessionId?: string }[] }>(
          admin,
          path,
        );
        // It was not indexed yet.
        answer.items &&= answer.items.filter(
          item => item.sessionId !== unsealed.id,
        );
        // A link has the address of the portal that is asked.
        const { link: _, ...stored } = answers[path];
        expect(answer, path).toMatchObject(stored);
      }
      for (const [path, sha256] of Object.entries(downloads)) {
        const content = await (await admin.fetch(path)).arrayBuffer();
        const hash = createHash('sha256').update(Buffer.from(content));
        expect(hash.digest('hex'), path).toBe(sha256);
      }
    });

    await test.step('a journal that was left is sealed', async () => {
      await admin.settles(unsealed.id);
      const output = recorded(await admin.recording(unsealed.id), 'o');
      expect(output.toString('base64')).toBe(unsealed.output);
    });

    await test.step('the audit chain goes on from the stored one', async () => {
      const desk = new Desk(test.info().outputPath());
      const archive = await desk.download(admin, `/export?quarter=${quarter}`);
      const trust = await desk.download(admin, '/trust');
      const [, ...doubts] = await desk.breakglass(
        ...['verify-audit', archive, '--trust', trust],
      );
      // The last stored events have had no head until now, which the verifier points out after an hour.
      const late = /^absent coverage .* took its first head only at/;
      expect(doubts.filter(doubt => !late.test(doubt))).toEqual([]);
    });
  });
}
