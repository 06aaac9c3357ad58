import type {
  V1ConfigMap,
  V1Deployment,
  V1PodSpec,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node';
import { WEB_IMAGE } from '../cluster/imageNames.ts';

export const shopDatabase = {
  host: 'db.data',
  name: 'shop',
  user: 'shop',
  password: 'demo-only-password',
};
const { password, host, ...account } = shopDatabase;

// The port's digits are transposed: this is the fault that a session is meant to find.
const CONFIG = {
  listen: ':8080',
  database: { host, port: 5423, ...account },
};

const labels = { app: 'web' };

export function webPodSpec(): V1PodSpec {
  const health = {
    httpGet: { path: '/healthz', port: 'http' },
    timeoutSeconds: 10,
  };
  return {
    terminationGracePeriodSeconds: 2,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 1234,
      runAsGroup: 5678,
      fsGroup: 5678,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: 'web',
        image: WEB_IMAGE,
        env: [{ name: 'SHOP_CONFIG', value: '/etc/shop/config.json' }],
        ports: [{ name: 'http', containerPort: 8080 }],
        startupProbe: { ...health, periodSeconds: 1, failureThreshold: 120 },
        readinessProbe: health,
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
        volumeMounts: [
          { name: 'config', mountPath: '/etc/shop', readOnly: true },
          { name: 'secrets', mountPath: '/etc/shop-secrets', readOnly: true },
        ],
      },
    ],
    volumes: [
      { name: 'config', configMap: { name: 'web' } },
      { name: 'secrets', secret: { secretName: 'web', defaultMode: 0o440 } },
    ],
  };
}

/** The demo app: what its pods mount, its Service and its Deployment. */
export function webWorkload(
  namespace: string,
  { replicas = 2, podSpec = webPodSpec() } = {},
): [V1ConfigMap, V1Secret, V1Service, V1Deployment] {
  const metadata = { name: 'web', namespace, labels };
  return [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      data: { 'config.json': `${JSON.stringify(CONFIG, null, 2)}\n` },
    },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata,
      stringData: { 'database-password': password },
    },
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata,
      spec: { selector: labels, ports: [{ name: 'http', port: 8080 }] },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: {
        replicas,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: podSpec },
      },
    },
  ];
}
