import { applyManifests, renderLabManifests, run } from 'lab';
import { readFileSync } from 'node:fs';
import { expect, test } from '../support/fixtures.ts';
import { listPods } from '../support/namespace.ts';
import { labPortal } from '../support/portal.ts';
import { Client } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';

const images = (...args) =>
  run(['ctr', '--namespace', 'k8s.io', 'images', ...args]);

test(
  "the runbook's change of image leaves no step at which a session cannot start",
  { tag: '@full' },
  async ({ newApp, newPortal }) => {
    const before = process.env.LAB_DEBUG_IMAGE;
    const after = before.replace('@', '-next@');
    await images('tag', '--force', before, after);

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
    const imageOf = async ({ id }) =>
      (await listPods(app.namespace))
        .flatMap(({ spec }) => [
          ...spec.containers,
          ...(spec.ephemeralContainers ?? []),
        ])
        .find(({ name }) => name === `breakglass-${id}`).image;

    const first = await openShell(app);
    expect(await imageOf(first)).toBe(before);
    try {
      await applyManifests(await renderLabManifests(after));
      const second = await openShell(
        app,
        { mode: 'live' },
        new Client(app.teammate, portal),
      );
      expect(await imageOf(second)).toBe(after);
      expect(await first.run('echo $((6 * 7))')).toBe('42');
      expect((await first.client.end(first.id)).podOutcome.result).toBe(
        'deleted',
      );
      await second.client.end(second.id);
    } finally {
      await applyManifests(await renderLabManifests(before));
      await images('rm', after);
    }
  },
);
