import type { KubeConfig } from '@kubernetes/client-node';
import { ClusterError } from './ClusterError';
import { requestTimeoutMs } from './credentials';
import { UpgradeRefused, type PodAddress } from './podSocket';

/** Gives `open` the pod's address with the credential, and fails with a ClusterError. `open` may use another thread. */
export async function connectToPod<T>(
  cluster: string,
  kubeConfig: KubeConfig,
  action: string,
  { namespace, name }: { namespace: string; name: string },
  open: (address: PodAddress) => Promise<T>,
): Promise<T> {
  const options: PodAddress['options'] = {
    handshakeTimeout: requestTimeoutMs,
    perMessageDeflate: false,
  };
  await kubeConfig.applyToHTTPSOptions(options);
  const { server, proxyUrl } = kubeConfig.getCurrentCluster()!;
  const url = `${server}/api/v1/namespaces/${namespace}/pods/${name}`;
  return open({ url, options, proxyUrl }).catch(error => {
    throw error instanceof UpgradeRefused
      ? ClusterError.answered(cluster, action, error.status, error.message)
      : ClusterError.from(cluster, action, error);
  });
}
