import type { V1PodList } from '@kubernetes/client-node';
import {
  IDENTITY,
  identityTokenFile,
  type KubernetesVersion,
  webPodSpec,
} from 'lab';
import { readFileSync } from 'node:fs';
import {
  addNamespace,
  type Cluster,
  labCluster,
  startCluster,
} from '../policies/cluster.ts';
import { objects } from '../policies/objects.ts';
import { kubectl } from '../support/kubectl.ts';

export const clusterLevel = {
  'hangar.io/app': 'shop',
  'hangar.io/env': 'prod',
  'hangar.io/approval': 'cluster',
};

/** The lab's own `shop-prod`, or its like on another version of Kubernetes, with break-glass's credential there. */
export async function openVenue(version: KubernetesVersion) {
  const { cluster, token } =
    version === '1.34'
      ? {
          cluster: await labCluster(),
          token: readFileSync(identityTokenFile, 'utf8'),
        }
      : await likeTheLab(await startCluster(version));
  const { body } = await cluster.send<V1PodList>({
    method: 'GET',
    path: `${objects.podsPath('shop-prod')}?labelSelector=app=web`,
  });
  return { cluster, token, pods: body.items };
}

async function likeTheLab(cluster: Cluster) {
  const { namespace, name } = IDENTITY;
  const options = { kubeconfig: cluster.kubeconfig, namespace };
  await addNamespace(cluster, 'shop-prod', clusterLevel);
  await addNamespace(cluster, namespace, {});
  await kubectl(['create', 'serviceaccount', name], options);
  await cluster.install([
    ...['--service-account', `${namespace}/${name}`],
    ...['--image', process.env.LAB_DEBUG_IMAGE ?? ''],
    ...['--owners', 'shop-prod=team-shop', '--admins', 'admins'],
    ...['--glass-groups', 'on-call'],
  ]);
  for (const pod of ['web-1', 'web-2']) {
    await cluster.settle({
      method: 'POST',
      path: objects.podsPath('shop-prod'),
      body: {
        metadata: { name: pod, labels: { app: 'web' } },
        spec: webPodSpec(),
      },
    });
  }
  const token = await kubectl(['create', 'token', name], options);
  return { cluster, token: token.trim() };
}
