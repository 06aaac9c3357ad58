import {
  applyManifests,
  attempt,
  inCheckout,
  listOf,
  readFromCluster,
  renderLabManifests,
  run,
} from 'lab';
import { Client, requestFor } from '../api/Client.ts';
import { openShell } from '../api/Terminal.ts';
import { expect, test } from '../support/fixtures.ts';
import { kubectl } from '../support/kubectl.ts';
import { tagNextImage } from '../support/nextImage.ts';
import { debugImageOf } from '../support/pods.ts';

const release = ['breakglass', '--namespace', 'kube-system'];
const breakglass = (...args: string[]) =>
  attempt(['breakglass', ...args], { cwd: inCheckout('') });

async function helm(action: string, ...flags: string[]) {
  const { stdout } = await breakglass(
    ...[
      'manifests',
      '--helm-values',
      '--service-account',
      'backstage/breakglass',
    ],
    ...['--config', 'app-config.yaml', ...flags],
  );
  await run(
    [
      'helm',
      action,
      ...release,
      inCheckout('packages/helm-chart'),
      '--values=-',
    ],
    { input: stdout },
  );
}

test(
  'a Helm installation passes doctor and serves a session, and its upgrade to another image refuses no Start',
  { tag: '@full' },
  async ({ newApp, newPortal }) => {
    test.setTimeout(600_000);
    const { before, after, untag } = await tagNextImage();
    const own = await renderLabManifests(before);
    const portal = await newPortal({
      config: {
        glidepath: {
          breakglass: {
            image: after,
            clusters: { lab: { outgoing: { image: before } } },
            limits: { requestsPerMinute: 600 },
          },
        },
      },
    });
    const app = await newApp({ portal, crowd: 2 });
    try {
      await kubectl(['delete', '--filename=-'], { input: listOf(own) });
      await helm('install');

      // In one etcd, a later write has a higher version. A policy's own is raised by its status.
      const versions = async (path: string) =>
        (await readFromCluster(path)).items
          .filter(({ metadata }) =>
            metadata.name.startsWith('tower-breakglass-'),
          )
          .map(({ metadata }) => Number(metadata.resourceVersion));
      const bindings = await versions(
        '/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicybindings',
      );
      const rights = await versions(
        '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings',
      );
      expect([bindings.length, rights.length]).toEqual([13, 3]);
      expect(Math.max(...bindings)).toBeLessThan(Math.min(...rights));

      const doctor = await breakglass('doctor');
      expect(doctor.ok, doctor.stdout + doctor.stderr).toBe(true);
      const first = await openShell(app);

      // Three people start one session after another, from before the first upgrade until after the last.
      let isUpgrading = true;
      const launched: string[] = [];
      const starts = [app.teammate, ...app.crowd].map(async (account, at) => {
        const client = new Client(account, portal);
        while (isUpgrading) {
          const { id } = await client.start(
            requestFor(app, { mode: at === 0 ? 'live' : 'copy' }),
          );
          await client.reaches(id, 'active');
          launched.push(await debugImageOf(app.namespace, id));
          await client.end(id, { restart: false });
        }
      });
      const upgrades = async () => {
        for (const image of [after, before, after, before, after]) {
          const from = launched.length;
          await helm('upgrade', '--image', image);
          await expect.poll(() => launched.slice(from)).toContain(image);
        }
      };
      await Promise.all([
        ...starts,
        upgrades().finally(() => (isUpgrading = false)),
      ]);
      test.info().annotations.push({
        type: 'starts',
        description: String(launched.length),
      });

      expect(await first.run('echo $((6 * 7))')).toBe('42');
      await first.client.end(first.id);
      await run(['helm', 'uninstall', ...release, '--wait']);
      expect(
        await kubectl(['get', '--ignore-not-found', '--filename=-'], {
          input: listOf(own),
        }),
      ).toBe('');
    } finally {
      await attempt(['helm', 'uninstall', ...release, '--wait']);
      await applyManifests(own);
      await untag();
    }
  },
);
