// For the test of `lab/up --kubeconfig`: a lab, named by LAB_NAME, that is only a node with nothing installed.
// It publishes its API server at the given port, and writes a kubeconfig for that. `lab/down` stops it.
import { ports } from '../addresses.ts';
import { commandBuild } from '../install/builds.ts';
import { launchSandbox } from '../sandbox/launch.ts';
import { reservePort } from '../sandbox/publish.ts';
import { buildDebugToolbox, buildLabImages } from './images.ts';
import { renderLabManifests } from './manifests.ts';
import { createPki, writeAdminKubeconfig } from './pki.ts';
import { loadImages, startLabControlPlane, startNode } from './start.ts';

const [port, kubeconfig] = process.argv.slice(2);
const noPortal = {
  portalPort: 0,
  providerPort: 0,
  approvePort: 0,
  replicas: 1,
};
await launchSandbox(
  { ...noPortal, database: 'sqlite' },
  new Map([[ports.apiServer, await reservePort(Number(port), 'its argument')]]),
);
await Promise.all([createPki(), commandBuild.update()]);
const { reference } = await buildDebugToolbox();
await Promise.all([
  startLabControlPlane(renderLabManifests(reference)),
  buildLabImages().then(loadImages),
]);
await startNode();
writeAdminKubeconfig(kubeconfig, `https://127.0.0.1:${port}`);
