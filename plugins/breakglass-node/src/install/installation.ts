import type { V1ObjectMeta } from '@kubernetes/client-node';
import type { ApprovalLevel } from '@tower/plugin-breakglass-common/internal';
import type { Identity } from '../identity';
import type { LabelKeys } from '../labelKeys';
import { installedName, managed } from '../marks';

/** What the backend and a cluster must agree on. */
export interface Installation {
  identity: Identity;
  image: string;
  groundCluster: boolean;
  /** The least level of the cluster's Flight namespaces. Only `cluster` changes a policy. */
  approval?: ApprovalLevel;
  keys: LabelKeys;
  /** What the cluster demands before each name that it takes from a token, such as AKS's `aks:jwt:`. */
  jwtPrefix?: string;
}

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: V1ObjectMeta & { name: string };
}

/** Argo CD applies these in order, so that no right exists before the policy that bounds it. */
const waves = { policies: '-2', rights: '-1', workloads: '0' };

export function installedMetadata(
  name: string,
  wave: keyof typeof waves,
  namespace?: string,
): Manifest['metadata'] {
  return {
    name: installedName(name),
    ...(namespace && { namespace }),
    labels: { ...managed },
    annotations: { 'argocd.argoproj.io/sync-wave': waves[wave] },
  };
}
