import type { Server } from 'node:net';
import { localUrl } from './addresses.ts';
import {
  buildDebugToolbox,
  buildLabImages,
  buildRuntimeImages,
  type Image,
} from './cluster/images.ts';
import { applyManifests, renderLabManifests } from './cluster/manifests.ts';
import { createPki } from './cluster/pki.ts';
import {
  createDemoNamespaces,
  createIdentity,
  deployDemoApps,
  waitForDemoApps,
} from './cluster/provision.ts';
import {
  loadImages,
  startLabControlPlane,
  startNode,
} from './cluster/start.ts';
import { startShopDatabase } from './demo/database.ts';
import { buildPortal, commandBuild, portalBuilds } from './install/builds.ts';
import { installNodePackages } from './install/debian.ts';
import {
  agreeOnPlan,
  type Invitation,
  joinCluster,
} from './otherCluster/join.ts';
import { labName } from './paths.ts';
import { waitForDemoEntities } from './portal/catalog.ts';
import { startPostgres } from './postgres.ts';
import { step } from './progress.ts';
import { sendForRekor } from './rekor/arrival.ts';
import { control } from './sandbox/control.ts';
import { launchSandbox } from './sandbox/launch.ts';
import { backendNames, type Settings, updateState } from './sandbox/state.ts';
import { provisionStore } from './store.ts';

type Listeners = Map<number, Server>;

const start = (service: string) => control(service, 'start');

export async function startEverything(
  settings: Settings,
  listeners: Listeners,
  invitation?: Invitation,
): Promise<void> {
  await commandBuild.update();
  if (!labName) commandBuild.removeOld();
  return invitation
    ? startOnOtherCluster(settings, listeners, invitation)
    : startOnOwnCluster(settings, listeners);
}

async function startOnOwnCluster(
  settings: Settings,
  listeners: Listeners,
): Promise<void> {
  const demo = settings.replicas > 0;
  const [labImages, runtimeImages, debugImage] = await Promise.all([
    installNodePackages().then(buildLabImages),
    demo ? buildRuntimeImages() : [],
    buildDebugToolbox(),
    demo && preparePortal(),
  ]);
  await launch(settings, listeners, debugImage);

  const manifests = renderLabManifests(debugImage.reference);
  await Promise.all([
    step('Starting the control plane', async () => {
      await startLabControlPlane(manifests);
      await Promise.all([createIdentity(), createDemoNamespaces()]);
    }),
    step('Loading the images', () =>
      loadImages([...labImages, ...runtimeImages, debugImage]),
    ),
    step("Starting the demo's database", startShopDatabase),
    startPortalsServices(settings),
  ]);
  if (!demo) {
    await step('Starting the node', startNode);
    return;
  }
  await Promise.all([
    step('Starting the node and the demo apps', async () => {
      await startNode();
      await deployDemoApps();
      await waitForDemoApps();
    }),
    step('Applying the policies and roles', () =>
      manifests.then(applyManifests),
    ),
    startPortal(settings),
  ]);
}

async function startOnOtherCluster(
  settings: Settings,
  listeners: Listeners,
  invitation: Invitation,
): Promise<void> {
  const plan = await agreeOnPlan(invitation);
  const { kubeconfig, context } = plan.cluster;
  // The sandbox needs BusyBox, which is among the node's packages.
  await Promise.all([installNodePackages(), preparePortal()]);
  await launch(
    { ...settings, otherCluster: { kubeconfig, context } },
    listeners,
    plan,
  );
  await Promise.all([joinCluster(plan), startPortalsServices(settings)]);
  await startPortal(settings);
}

async function preparePortal(): Promise<void> {
  await buildPortal();
  // A named lab runs beside the first, which may be serving an older one.
  if (!labName) portalBuilds.forEach(build => build.removeOld());
}

async function launch(
  settings: Settings,
  listeners: Listeners,
  debugImage: Pick<Image, 'reference'>,
): Promise<void> {
  await launchSandbox(settings, listeners);
  updateState({ debugImage: debugImage.reference });
  await createPki();
}

async function startPortalsServices({ database }: Settings): Promise<void> {
  await Promise.all([
    step('Starting MinIO', () => start('minio').then(provisionStore)),
    sendForRekor(),
    step('Starting the identity provider', () => start('provider')),
    database === 'postgres' && step('Starting PostgreSQL', startPostgres),
  ]);
}

function startPortal(settings: Settings): Promise<void> {
  return step('Starting the portal', async () => {
    if (settings.replicas > 1) await start('proxy');
    // One at a time, so that the first makes the databases.
    for (const name of backendNames(settings)) await start(name);
    await waitForDemoEntities(localUrl(settings.portalPort));
  });
}
