import {
  KubeConfig,
  KubernetesObjectApi,
  type V1NamespaceList,
} from '@kubernetes/client-node';
import { run, startControlPlane } from 'lab';
import { loadAll } from 'js-yaml';
import { apply, kubectl, kubectlJson } from '../support/kubectl.ts';
import {
  configOf,
  type CheckOptions,
  runChecks,
  image,
  linesOf,
} from './doctor.ts';

interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string };
  spec?: { validations?: object[]; validationActions?: string[] };
  rules?: object[];
  subjects?: object[];
}

export const username = 'system:serviceaccount:backstage:breakglass';
export const weakenings: Record<string, (object: Manifest) => object> = {
  ValidatingAdmissionPolicy: ({ spec }) => ({
    spec: {
      ...spec,
      validations: [
        { expression: 'true' },
        ...(spec?.validations ?? []).slice(1),
      ],
    },
  }),
  ValidatingAdmissionPolicyBinding: ({ spec }) => ({
    spec: { ...spec, validationActions: ['Audit'] },
  }),
  ClusterRole: ({ rules = [] }) => ({
    rules: [
      ...rules,
      { apiGroups: [''], resources: ['secrets'], verbs: ['get'] },
    ],
  }),
  ClusterRoleBinding: ({ subjects = [] }) => ({
    subjects: [...subjects, { kind: 'User', name: 'someone-else' }],
  }),
};
export const weakened = (object: Manifest) => ({
  ...object,
  ...weakenings[object.kind](object),
});

export let plane: Awaited<ReturnType<typeof startControlPlane>>;
export let objects: KubernetesObjectApi;
export let manifests: Manifest[];
export let entry: { name: string; url: string; caData: string };

export const admin = (line: string, ...more: string[]) =>
  kubectl([...line.split(' '), ...more], plane);
export const tokenOf = async (account: string) =>
  (await admin(`create token ${account} --namespace backstage`)).trim();
export const named = (kind: string, name: string) =>
  manifests.filter(
    object =>
      object.kind === kind &&
      object.metadata.name === `tower-breakglass-${name}`,
  );
export const replace = async (object: Manifest) =>
  objects.replace({
    ...object,
    metadata: (await objects.read(object)).metadata,
  });

export async function check(
  only: CheckOptions['only'],
  options: Partial<CheckOptions> = {},
) {
  const config = [configOf({}, [entry])];
  return linesOf(
    await runChecks({
      config,
      kubeconfig: plane.kubeconfig,
      identity: { test: username },
      only,
      timeout: 30,
      ...options,
    }),
  );
}
export const problems = async (only: CheckOptions['only']) =>
  (await check(only)).filter(line => !line.startsWith('ok'));

export async function activeScratch() {
  const { items } = await kubectlJson<V1NamespaceList>(
    ['get', 'namespaces', '--selector=hangar.io/breakglass-doctor'],
    plane,
  );
  return items.filter(({ status }) => status?.phase === 'Active');
}

/** Starts a control plane with break-glass installed, which the rest of this file then acts on. */
export async function startPlane(): Promise<void> {
  plane = await startControlPlane('1.34');
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromFile(plane.kubeconfig);
  objects = KubernetesObjectApi.makeApiClient(kubeConfig);
  const rendered = await run([
    'breakglass',
    'manifests',
    '--image',
    image,
    '--service-account',
    'backstage/breakglass',
  ]);
  manifests = loadAll(rendered) as typeof manifests;
  const accounts = ['breakglass', 'plugin'].map(name => ({
    apiVersion: 'v1',
    kind: 'ServiceAccount',
    metadata: { name, namespace: 'backstage' },
  }));
  await apply(
    [
      ...manifests,
      { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'backstage' } },
      ...accounts,
    ],
    plane,
  );
  const caData = await admin(
    'config view --raw --flatten --output=jsonpath={.clusters[0].cluster.certificate-authority-data}',
  );
  entry = { name: 'test', url: plane.url, caData };
}
