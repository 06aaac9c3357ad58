import type { Installation } from '../installation';
import { attestationDeletePolicy, attestationPolicy } from './attestation';
import { copyPodPolicy } from './copyPod';
import { debugContainerPolicy } from './debugContainer';
import { noExecPolicy, noExecPortalPolicy, type NoExecOptions } from './noExec';
import {
  podAnnotatePolicy,
  podDeletePolicy,
  podEvictPolicy,
} from './podChanges';
import type { Policy } from './policy';
import { podPortForwardPolicy } from './portForward';
import { reaperPolicy } from './reaper';
import { rolebindingPolicy } from './rolebinding';

export function policiesOf(
  installation: Installation,
  noExec: NoExecOptions,
): Policy[] {
  return [
    rolebindingPolicy(installation),
    attestationPolicy(installation),
    attestationDeletePolicy(installation),
    debugContainerPolicy(installation),
    copyPodPolicy(installation),
    podAnnotatePolicy(installation),
    podDeletePolicy(installation),
    podEvictPolicy(installation),
    podPortForwardPolicy(installation),
    noExecPolicy(installation, noExec),
    noExecPortalPolicy(installation),
    reaperPolicy(),
  ];
}
