import { createHash, generateKeyPairSync } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import type {
  SignedManifest,
  Trust,
} from '@tower/plugin-breakglass-common/internal';
import { inCheckout } from 'lab';
import { ownerOf } from '../api/Client.ts';
import { expect } from '../support/fixtures.ts';
import { alterAnswers, type Answers } from './answers.ts';
import { inspect } from './inspect.ts';
import { test } from './people.ts';
import { record } from './recorded.ts';

const CASTS = inCheckout('../shared/data/casts');

const stranger = generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey;
const sha256 = (content: Buffer) => createHash('sha256').update(content);

function withAnotherLog(trust: Trust): Trust {
  const key = stranger.export({ type: 'spki', format: 'der' });
  const tlogs = trust.trustedRoot.tlogs.map(log => ({
    ...log,
    publicKey: { rawBytes: key.toString('base64') },
    logId: { keyId: sha256(key).digest('base64') },
  }));
  return { ...trust, trustedRoot: { tlogs } };
}

function without(field: string, bundle = ''): string {
  return JSON.stringify(JSON.parse(bundle), (name, value) =>
    name === field ? undefined : value,
  );
}

/** Any file, under a manifest that matches it and that nobody signed. */
function unsigned(cast: Buffer, { manifest }: SignedManifest): Answers {
  const file = { sha256: sha256(cast).digest('hex'), bytes: cast.length };
  const events = `${cast}`.split(',"a","').length - 1;
  const segment = {
    ...file,
    offset: 0,
    seconds: 0,
    cols: 80,
    rows: 24,
    events,
  };
  const edited = JSON.parse(manifest);
  Object.assign(edited.recording, file, { seconds: 600, segments: [segment] });
  return {
    cast,
    manifest: JSON.stringify(edited),
    manifestBundle: undefined,
    recordingBundle: undefined,
  };
}

test('the player names the check that fails, and plays what other recorders wrote', async ({
  app,
  visit,
}) => {
  const api = ownerOf(app);
  const [id, otherId] = await Promise.all(
    [app.owner, app.teammate].map(user =>
      record(app, user, [['echo answer$((6*7))', 'answer42']]),
    ),
  );
  const [cast, otherCast, signed, otherSigned, trust] = await Promise.all([
    api.recording(id),
    api.recording(otherId),
    api.get<SignedManifest>(`/sessions/${id}/manifest`),
    api.get<SignedManifest>(`/sessions/${otherId}/manifest`),
    api.get<Trust>('/trust'),
  ]);
  const pages = await visit(app.owner, `/breakglass/sessions/${id}/recording`);
  const { page } = pages;
  const player = page.getByRole('region', { name: 'Player' });
  const checks = (['Hash', 'Signature', 'Log inclusion'] as const).map(name =>
    pages.check(name),
  );
  async function playWith(answers: Answers) {
    await pages.link('Back to the session').click();
    await alterAnswers(page, answers);
    await pages.link('Play the recording').click();
  }

  for (const check of checks) await expect(check).toContainText('Passed');
  await expect(pages.screen).toContainText('answer42');
  await expect(pages.alert).toHaveCount(0);

  // Each gives the checks that must fail, in the order above, and why. The others must pass.
  const cases: Record<string, [Answers, (RegExp | undefined)[]]> = {
    'a truncated file': [
      { cast: cast.subarray(0, -4) },
      [new RegExp(`has ${cast.length - 4} bytes`)],
    ],
    "another session's recording": [
      { cast: otherCast },
      [/and the manifest says/],
    ],
    'an edited manifest': [
      { manifest: signed.manifest.replace(app.owner.ref, 'someone else') },
      [undefined, /manifest.json: .* other content/, /for another file/],
    ],
    'another key': [
      {
        trust: {
          ...trust,
          keys: [`${stranger.export({ type: 'spki', format: 'pem' })}`],
        },
      },
      [undefined, /No pinned key/],
    ],
    'another log': [
      { trust: withAnotherLog(trust) },
      [undefined, undefined, /log that is not pinned/],
    ],
    'a bundle with no proof': [
      { manifestBundle: without('inclusionProof', signed.manifestBundle) },
      [undefined, undefined, /manifest.json: .* no inclusion proof/],
    ],
    'a bundle with no timestamp': [
      {
        recordingBundle: without('inclusionPromise', signed.recordingBundle),
      },
      [undefined, undefined, /recording.cast: .* no signed timestamp/],
    ],
    'a flipped byte': [
      { cast: Buffer.from(`${cast}`.replace('answer42', 'answer43')) },
      [/Segment 1 of 1 does not match/],
    ],
  };
  for (const [name, [answers, failures]] of Object.entries(cases)) {
    await test.step(name, async () => {
      await playWith(answers);
      for (const [index, check] of checks.entries()) {
        const why = failures[index];
        await expect(check).toContainText(
          why ? new RegExp(`Failed.*${why.source}`) : 'Passed',
        );
      }
      if (!answers.cast) return;
      await expect(player).toContainText('This part cannot be played');
      await expect(pages.screen).not.toContainText(/\w/);
    });
  }
  await inspect(page, 'player-failed', () =>
    expect(page.getByText('The hash check failed')).toBeVisible(),
  );

  await test.step("all of another session's evidence, validly signed", async () => {
    await playWith({ ...otherSigned, cast: otherCast });
    await expect(pages.alert).toContainText(
      `The manifest check failedIt is the manifest of session ${otherId}`,
    );
    await expect(player).toHaveCount(0);
  });

  await test.step('with no keys or no bundles, nothing passes but the hash', async () => {
    await playWith({ trust: 'unreachable' });
    for (const check of checks.slice(1))
      await expect(check).toContainText(
        /Not checked.*keys could not be loaded/,
      );
    await expect(pages.panel('What the manifest says')).toContainText(
      'Not verified',
    );

    await playWith(unsigned(cast, signed));
    await inspect(page, 'player-unanchored', async () => {
      await expect(checks[0]).toContainText('Passed');
      for (const check of checks.slice(1))
        await expect(check).toContainText('Not checkedNot anchored');
    });
  });

  await test.step("other recorders' version 2 files play, and other versions are refused", async step => {
    step.skip(!existsSync(CASTS), 'There is no ../shared/data/casts.');
    for (const [name, text] of [
      ['player-markers-input.cast', /start\s*middle\s*more\s*end\s*done/],
      ['powersession-v2.cast', 'Windows PowerShell'],
      ['termtosvg-awesome.cast', 'nico ~ $'],
      ['termtosvg-htop.cast', 'Load average'],
      ['powersession-v1.json', 'version 1'],
      ['player-resizing.cast', 'version 3'],
    ] as const) {
      await playWith(unsigned(readFileSync(`${CASTS}/${name}`), signed));
      await expect(player, name).toContainText(text);
    }
  });
});
