// What break-glass's own packages share. Any release may change it.
export { ActivityCounter } from './ActivityCounter';
export { publicPem, readAnchorKey, readLogKey } from './anchorKey';
export { identityOf, usernameOf, type Identity } from './identity';
export { pinnedImageSchema } from './image';
export { renderAuthentication } from './install/authentication';
export {
  describeDrift,
  findPolicyDrift,
  findRoleDrift,
  readNoExecOptions,
  type Drift,
  type ReadObject,
} from './install/drift';
export { egressProfilesOf, renderEgress } from './install/egress';
export {
  egressProfilesSchema,
  type EgressProfiles,
} from './install/egressProfiles';
export {
  renderManifests,
  toYaml,
  type ManifestFile,
  type RenderOptions,
} from './install/files';
export type { Installation, Manifest } from './install/installation';
export { signedByRelease } from './install/kyverno';
export {
  accountSchema,
  jwtPrefixSchema,
  kubernetesName,
  labelKeySchema,
  nameSchema,
} from './install/names';
export { pinnedImageWording } from './install/policies/debugContainer';
export {
  defaultNoExecOptions,
  describeNoExec,
  onlyWarnsIn,
  type NoExecOptions,
} from './install/policies/noExec';
export { portForwardWording } from './install/policies/portForward';
export { noWarrantWording, unsignedWording } from './install/policies/warrant';
export { reaperIdentity } from './install/reaper';
export { findStrayBindings } from './install/strayBindings';
export {
  identityIn,
  manifestOptionsSchema,
  noExecOptionsOf,
  renderOptionsOf,
  valueFaults,
  valuesSchema,
  type ManifestOptions,
  type Values,
} from './install/values';
export { defaultLabelKeys, type LabelKeys } from './labelKeys';
export {
  annotations,
  debugName,
  grantName,
  installedName,
  isCopy,
  isPlatformNamespace,
  labels,
  managed,
  ttlMinutesRange,
  userProbeName,
} from './marks';
export { readAllPages } from './paging';
export { probesOf } from './probes';
export {
  bindingsPath,
  dryRun,
  podsPath,
  rolesPath,
  type Call,
  type Probe,
} from './probes/probe';
export { Stage, staged } from './probes/stage';
export {
  attestationName,
  buildAttestation,
  buildWitnessBinding,
  signerPrefixOf,
  statementApi,
  warrantOf,
  witness,
  type Attestation,
} from './proof/attestation';
export {
  claimSchema,
  keySetSchema,
  pinnedProviderSchema,
  proofClocks,
  providerSchema,
  type PinnedProvider,
  type Provider,
} from './proof/provider';
export { checkToken, reasonHash } from './proof/token';
export { retryAfterMs } from './retryAfter';
export { selects } from './selector';
export { defaultShellLimits, type ShellLimits } from './session/bounds';
export { carriedLabels, type Selecting } from './session/copy/carriedLabels';
export { buildCopy } from './session/copy/copy';
export { buildGrant, type Grant } from './session/grant';
export {
  buildEphemeralContainer,
  buildUserProbe,
  processAccessPatch,
} from './session/live';
export { planSession } from './session/plan';
export {
  coverOf,
  lineageOf,
  showsBuild,
  takesPlace,
  whyNotCovered,
  type Lineage,
} from './session/replacement';
export type { Launch } from './session/shell';
export type { Surroundings } from './session/surroundings';
export { isSidecar, targetOf } from './session/target';
export { defaultUserIn, lockedDown, needsProbe, userOf } from './session/user';
export { workloadOf, writeWorkload } from './session/workload';
export {
  hasOurAccount,
  hasOurToken,
  pluginCredentialOf,
  type PluginEntry,
} from './sharing';
export { storeDefaults } from './storeDefaults';
export { approvalLevel, namespaceTier } from './tier';
