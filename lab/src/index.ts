// What end-to-end tests may use of the lab.
export {
  apiServerUrl,
  catalogUrl,
  localUrl,
  minioUrl,
  nodeAddress,
  ports,
  postgresUrl,
} from './addresses.ts';
export {
  type ControlPlane,
  startControlPlane,
} from './cluster/bareControlPlane.ts';
export {
  BUSYBOX_IMAGE,
  WEB_IMAGE,
  JAVA_IMAGE,
  PYTHON_IMAGE,
  WAYS_IMAGE,
} from './cluster/imageNames.ts';
export {
  applyManifests,
  renderLabManifests,
  renderManifests,
} from './cluster/manifests.ts';
export { callCluster, readFromCluster } from './cluster/call.ts';
export { listOf } from './cluster/kubectl.ts';
export { pki } from './cluster/pki.ts';
export { IDENTITY, identityTokenFile } from './cluster/provision.ts';
export { appNamespace } from './demo/namespaces.ts';
export { catalogDirectory } from './demo/service.ts';
export { providerKey, stepUp } from './demo/stepUp.ts';
export { shopDatabase, webPodSpec, webWorkload } from './demo/workload.ts';
export type { KubernetesVersion } from './install/conda.ts';
export { inCheckout, inLab, logFile } from './paths.ts';
export { waitFor } from './poll.ts';
export { backend, type PortalLayout } from './portal/backend.ts';
export {
  addLocation,
  waitForDemoEntities,
  waitForEntities,
  waitForNoRelations,
} from './portal/catalog.ts';
export { gateway, nginx } from './portal/proxies.ts';
export { replicate } from './portal/replicas.ts';
export { fetchToken } from './portal/signIn.ts';
export { startPostgres } from './postgres.ts';
export { claimPort } from './process/claimPort.ts';
export { attempt, type Outcome, run } from './process/run.ts';
export { Service } from './process/Service.ts';
export { findChromium, findFirefox } from './install/browsers.ts';
export { runReleaseJob, tagEnvironment } from './release/workflow.ts';
export { buildDebugToolbox } from './cluster/images.ts';
export { capMemory } from './sandbox/cgroups.ts';
export { control } from './sandbox/control.ts';
export { requireLab } from './sandbox/state.ts';
export { BUCKET, LEGACY_BUCKET, TEST_BUCKET } from './store.ts';
