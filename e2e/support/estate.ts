// A platform team's world before the rollout: a cluster with no node, whose namespaces have pods and none of break-glass's labels.
import { dump, load } from 'js-yaml';
import {
  addLocation,
  catalogDirectory,
  catalogUrl,
  waitForEntities,
  webPodSpec,
} from 'lab';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCluster } from '../policies/cluster.ts';
import { signInAccount } from './app.ts';
import { apply, kubectl } from './kubectl.ts';
import { startPortal } from './portal.ts';

export const podsEach = 3;
const componentsPerTeam = 10;

function entitiesOf(names: string[]) {
  const entity = (
    kind: string,
    name: string,
    spec: object,
    annotations = {},
  ) => ({
    apiVersion: 'backstage.io/v1alpha1',
    kind,
    metadata: { name, annotations },
    spec,
  });
  return names.flatMap((name, at) => {
    const owner = `team-${Math.floor(at / componentsPerTeam)}`;
    const annotations =
      at % 2
        ? { 'backstage.io/kubernetes-label-selector': `app=${name}` }
        : { 'backstage.io/kubernetes-id': `${name}-id` };
    return [
      entity(
        'Component',
        name,
        { type: 'service', lifecycle: 'production', owner },
        annotations,
      ),
      ...(at % componentsPerTeam
        ? []
        : [
            entity('Group', owner, { type: 'team', children: [] }),
            ...['a', 'b'].map(end =>
              entity('User', `${owner}-${end}`, {
                profile: { email: `${owner}-${end}@example.com` },
                memberOf: [owner],
              }),
            ),
          ]),
    ];
  });
}

export async function openEstate(size: number) {
  const names = Array.from({ length: size }, (_, at) => `service-${at}`);
  const cluster = await startCluster('1.34');
  const asPortal = `${cluster.kubeconfig}.portal`;
  const { kubeconfig } = cluster;
  await cluster.install([
    '--service-account',
    'default/portal',
    '--image',
    process.env.LAB_DEBUG_IMAGE ?? '',
  ]);
  await kubectl(['create', 'serviceaccount', 'portal'], { kubeconfig });
  const token = (
    await kubectl(['create', 'token', 'portal'], { kubeconfig })
  ).trim();
  const admin = load(
    await kubectl(['config', 'view', '--raw', '--flatten'], { kubeconfig }),
  );
  writeFileSync(
    asPortal,
    dump({ ...admin, users: [{ name: admin.users[0].name, user: { token } }] }),
  );

  const portal = await startPortal({
    config: {
      glidepath: {
        breakglass: {
          clusters: { lab: { tokenFile: null, kubeconfig: asPortal } },
        },
      },
    },
  });
  const entities = entitiesOf(names);
  const directory = join(catalogDirectory, portal.name);
  mkdirSync(directory);
  writeFileSync(
    join(directory, 'all.yaml'),
    entities.map(each => dump(each)).join('---\n'),
  );
  await addLocation(portal.url, `${catalogUrl}/${portal.name}/all.yaml`);

  // As most are made, so that a patch which took over from kubectl apply would remove this label.
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  await apply(
    names.map(name => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: `${name}-prod`, labels },
    })),
    { kubeconfig },
  );
  for (const name of names)
    await Promise.all(
      Array.from({ length: podsEach }, async (_, at) => {
        const path = `/api/v1/namespaces/${name}-prod/pods`;
        const metadata = {
          name: `web-${at}`,
          labels: { app: name, 'backstage.io/kubernetes-id': `${name}-id` },
        };
        await cluster.settle({
          method: 'POST',
          path,
          body: { metadata, spec: webPodSpec() },
        });
        const status = {
          phase: 'Running',
          containerStatuses: [{ name: 'web', state: { running: {} } }],
        };
        await cluster.settle({
          method: 'PATCH',
          path: `${path}/web-${at}/status`,
          body: { status },
        });
      }),
    );
  await waitForEntities(
    portal.url,
    entities.map(
      ({ kind, metadata }) => `${kind.toLowerCase()}:default/${metadata.name}`,
    ),
  );

  return {
    names,
    cluster,
    portal,
    /** For the command, as an admin. */
    env: {
      BREAKGLASS_URL: portal.url,
      BREAKGLASS_TOKEN: (await signInAccount('admin', portal)).token,
    },
    async close() {
      await Promise.all([portal.backend.kill(), cluster.stop()]);
      rmSync(directory, { recursive: true });
    },
  };
}
