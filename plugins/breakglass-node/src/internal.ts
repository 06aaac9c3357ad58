// What break-glass's own packages share. Any release may change it.
export { publicPem, readAnchorKey, readLogKey } from './anchorKey';
export { identityOf, usernameOf, type Identity } from './identity';
export { pinnedImageSchema } from './image';
export { defaultLabelKeys, type LabelKeys } from './labelKeys';
export {
  annotations,
  debugName,
  grantName,
  isCopy,
  labels,
  ttlMinutesRange,
  userProbeName,
} from './marks';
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
export { revisionOf, workloadOf, writeWorkload } from './session/workload';
export type { Launch } from './session/shell';
export { approvalLevel, namespaceTier } from './tier';
export {
  describeDrift,
  findPolicyDrift,
  findRoleDrift,
  readNoExecOptions,
  type Drift,
  type ReadObject,
} from './install/drift';
export { findStrayBindings } from './install/strayBindings';
export { egressProfilesOf } from './install/egress';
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
export {
  defaultNoExecOptions,
  describeNoExec,
  onlyWarnsIn,
  type NoExecOptions,
} from './install/policies/noExec';
export { signedByRelease } from './install/kyverno';
export { reaperIdentity } from './install/reaper';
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
export { renderEgress } from './install/egress';
export { installedName, isPlatformNamespace, managed } from './marks';
export { defaultUserIn, lockedDown, needsProbe, userOf } from './session/user';
export { isSidecar, targetOf } from './session/target';
export { renderAuthentication } from './install/authentication';
export { noWarrantWording, unsignedWording } from './install/policies/warrant';
export {
  accountSchema,
  jwtPrefixSchema,
  kubernetesName,
  labelKeySchema,
  nameSchema,
} from './install/names';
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
export { selects } from './selector';
export { carriedLabels, type Selecting } from './session/copy/carriedLabels';
export type { Surroundings } from './session/surroundings';
export { pinnedImageWording } from './install/policies/debugContainer';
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
export { readAllPages } from './paging';
export { retryAfterMs } from './retryAfter';
export {
  hasOurAccount,
  hasOurToken,
  pluginCredentialOf,
  type PluginEntry,
} from './sharing';
export { storeDefaults } from './storeDefaults';
export { ActivityCounter } from './ActivityCounter';
export { defaultShellLimits, type ShellLimits } from './session/bounds';
export { portForwardWording } from './install/policies/portForward';
