import { randomUUID } from 'node:crypto';
import { loadAll } from 'js-yaml';
import { nodeAddress, ports } from '../addresses.ts';
import { stepUp } from '../demo/stepUp.ts';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { messageOf } from '../LabError.ts';
import { waitFor } from '../poll.ts';
import { run } from '../process/run.ts';
import { authenticationConfig } from './controlPlane.ts';
import { kubectl, type Kubectl, listOf } from './kubectl.ts';
import { pki } from './pki.ts';
import { IDENTITY } from './provision.ts';

export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string };
}

/** What `breakglass manifests` prints. */
export async function renderManifests(
  debugImage: string,
  account: typeof IDENTITY,
  flags: string[] = [],
): Promise<Manifest[]> {
  const command = [
    ...['breakglass', 'manifests', '--image', debugImage],
    ...['--service-account', `${account.namespace}/${account.name}`],
    ...flags,
  ];
  const rendered = await run(command, { env: toolEnvironment() });
  return loadAll(rendered).filter(Boolean) as Manifest[];
}

/** For the lab's own cluster. It also writes the API server's authentication config. */
export function renderLabManifests(debugImage: string): Promise<Manifest[]> {
  return renderManifests(debugImage, IDENTITY, [
    // Nothing routes a Service's address here.
    ...['--reaper-api-server', `https://${nodeAddress}:${ports.apiServer}`],
    ...['--owners', 'shop-prod=team-shop', '--admins', 'admins'],
    ...['--glass-groups', 'on-call'],
    ...['--authentication-config', authenticationConfig, '--cluster', 'lab'],
    ...['--issuer', stepUp.issuer, '--issuer-ca', pki('ca.crt')],
    ...['--client-id', stepUp.clientId, '--factor', `acr=${stepUp.acr}`],
  ]);
}

export const isPolicy = ({ apiVersion }: Manifest) =>
  apiVersion.startsWith('admissionregistration.');

/** No right is given until every policy is in force. */
export async function applyManifests(
  objects: Manifest[],
  admin = kubectl,
): Promise<void> {
  const apply = (items: object[]) =>
    admin(['apply', '--filename=-'], listOf(items));
  await apply(objects.filter(isPolicy));
  await waitForAdmission(admin);
  await apply(objects.filter(object => !isPolicy(object)));
}

/**
 * No status says that a policy is in force. But the API server learns of them in order, so once a
 * later one refuses something, the earlier ones hold too. `breakglass init` does the same in
 * `awaitAdmission`, which the lab cannot import.
 */
async function waitForAdmission(admin: Kubectl): Promise<void> {
  const name = `lab-marker-${randomUUID()}`;
  const common = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    metadata: { name },
  };
  const rule = {
    apiGroups: [''],
    apiVersions: ['v1'],
    operations: ['CREATE'],
    resources: ['configmaps'],
    resourceNames: [name],
  };
  const marker = [
    {
      ...common,
      kind: 'ValidatingAdmissionPolicy',
      spec: {
        matchConstraints: { resourceRules: [rule] },
        validations: [{ expression: 'false' }],
      },
    },
    {
      ...common,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ];

  const attempt = [
    ...['create', 'configmap', name],
    ...['--namespace=default', '--dry-run=server'],
  ];
  try {
    await admin(['create', '--filename=-'], listOf(marker));
    await waitFor('the policies to take effect', () =>
      admin(attempt).then(
        () => false,
        error =>
          messageOf(error).includes(`ValidatingAdmissionPolicy '${name}'`),
      ),
    );
  } finally {
    await admin(
      ['delete', '--ignore-not-found', '--filename=-'],
      listOf(marker),
    );
  }
}
