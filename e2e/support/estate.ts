// A platform team's world before the rollout: a cluster with no node, whose namespaces have pods and none of break-glass's labels.
import { dump } from 'js-yaml';
import {
  addLocation,
  catalogDirectory,
  catalogUrl,
  listOf,
  renderManifests,
  startControlPlane,
  waitFor,
  waitForEntities,
  webPodSpec,
} from 'lab';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { signInAccount } from './app.ts';
import { apply, kubectl, kubectlJson } from './kubectl.ts';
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

/** Answers the path of break-glass's kubeconfig. */
export async function install(kubeconfig: string): Promise<string> {
  const image = process.env.LAB_DEBUG_IMAGE ?? '';
  const account = { namespace: 'default', name: 'portal' };
  await apply(await renderManifests(image, account), { kubeconfig });
  await kubectl(['create', 'serviceaccount', 'portal'], { kubeconfig });
  const token = (
    await kubectl(['create', 'token', 'portal'], { kubeconfig })
  ).trim();
  const admin = await kubectlJson<{ users: object[] }>(
    ['config', 'view', '--raw', '--flatten'],
    { kubeconfig },
  );
  const file = `${kubeconfig}.portal`;
  writeFileSync(
    file,
    dump({ ...admin, users: [{ ...admin.users[0], user: { token } }] }),
  );
  return file;
}

/** Makes the namespace `NAME-prod` for each name, with these labels and with its pods. */
export async function deploy(
  names: string[],
  kubeconfig: string,
  marks: Record<string, string> = {},
): Promise<void> {
  // Applied, as most are, so that a patch which took over from kubectl apply would remove this label.
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline', ...marks };
  await apply(
    names.map(name => ({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name: `${name}-prod`, labels },
    })),
    { kubeconfig },
  );
  await waitFor('the default service accounts', async () => {
    const accounts = await kubectl(
      ['get', 'serviceaccounts', '--all-namespaces'],
      { kubeconfig },
    );
    const ready = new Set(accounts.match(/^\S+(?=-prod +default )/gm));
    return names.every(name => ready.has(name));
  });
  const pods = names.flatMap(name =>
    Array.from({ length: podsEach }, (_, at) => ({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: {
        name: `web-${at}`,
        namespace: `${name}-prod`,
        labels: { app: name, 'backstage.io/kubernetes-id': `${name}-id` },
      },
    })),
  );
  const write = (fields: object, ...command: string[]) =>
    kubectl([...command, '--filename=-', '--validate=false'], {
      kubeconfig,
      input: listOf(pods.map(pod => ({ ...pod, ...fields }))),
    });
  await write({ spec: webPodSpec() }, 'create');
  const containerStatuses = [{ name: 'web', state: { running: {} } }];
  await write(
    { status: { phase: 'Running', containerStatuses } },
    'apply',
    '--server-side',
    '--subresource=status',
    '--force-conflicts',
  );
}

export async function openEstate(size: number) {
  const names = Array.from({ length: size }, (_, at) => `service-${at}`);
  const cluster = await startControlPlane('1.34');
  const { kubeconfig } = cluster;
  const asPortal = await install(kubeconfig);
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

  await deploy(names, kubeconfig);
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
