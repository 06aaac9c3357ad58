import { applyManifests, renderLabManifests } from 'lab';
import { readFileSync } from 'node:fs';
import { expect, test } from '../support/fixtures.ts';
import { tagNextImage } from '../support/nextImage.ts';
import { debugImageOf } from '../support/pods.ts';
import { labPortal } from '../support/portal.ts';
import { Client } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';

test(
  "the runbook's change of image leaves no step at which a session cannot start",
  { tag: '@full' },
  async ({ newApp, newPortal }) => {
    const { before, after, untag } = await tagNextImage();

    // The lab's own portal is the one being replaced, and names its policies a minute after its start.
    const named = () =>
      /clusters\.lab\.outgoing: \{ image: '(.+?)', policies: '(\w+)' \}/.exec(
        readFileSync(labPortal.log, 'utf8'),
      );
    await expect.poll(named, { timeout: 90_000 }).not.toBeNull();
    const [, image, policies] = named();
    const breakglass = {
      image: after,
      clusters: { lab: { outgoing: { image, policies } } },
    };
    const portal = await newPortal({ config: { glidepath: { breakglass } } });
    const app = await newApp({ portal });

    const first = await openShell(app);
    expect(await debugImageOf(app.namespace, first.id)).toBe(before);
    try {
      await applyManifests(await renderLabManifests(after));
      const second = await openShell(
        app,
        { mode: 'live' },
        new Client(app.teammate, portal),
      );
      expect(await debugImageOf(app.namespace, second.id)).toBe(after);
      expect(await first.run('echo $((6 * 7))')).toBe('42');
      expect((await first.client.end(first.id)).podOutcome.result).toBe(
        'deleted',
      );
      await second.client.end(second.id);
    } finally {
      await applyManifests(await renderLabManifests(before));
      await untag();
    }
  },
);
