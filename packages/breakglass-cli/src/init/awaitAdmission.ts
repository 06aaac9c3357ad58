import { installedName, managed } from '@tower/plugin-breakglass-node/internal';
import { randomUUID } from 'node:crypto';
import type { Api } from '../cluster/Api';

const admission = '/apis/admissionregistration.k8s.io/v1';
const seconds = 60;

/**
 * No status says that a policy is in force, and a busy API server takes seconds. It takes them up in order,
 * so this adds one more, which refuses only a ConfigMap of its own name, and waits until that one holds.
 */
export async function awaitAdmission(api: Api): Promise<void> {
  const name = installedName(`init-${randomUUID()}`);
  const metadata = { name, labels: managed };
  const rule = {
    apiGroups: [''],
    apiVersions: ['v1'],
    operations: ['CREATE'],
    resources: ['configmaps'],
    resourceNames: [name],
  };
  const specs = {
    validatingadmissionpolicies: {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: 'false' }],
    },
    validatingadmissionpolicybindings: {
      policyName: name,
      validationActions: ['Deny'],
    },
  };
  try {
    for (const [resource, spec] of Object.entries(specs))
      await api.create(`${admission}/${resource}`, { metadata, spec });
    const holds = await api.poll(seconds, async () => {
      const path = '/api/v1/namespaces/default/configmaps?dryRun=All';
      const { message } = await api.send({
        method: 'POST',
        path,
        body: { metadata },
      });
      return (
        message.includes(`ValidatingAdmissionPolicy '${name}'`) || undefined
      );
    });
    if (!holds)
      throw new Error(
        `the cluster has not put the policies in force within ${seconds} seconds, so break-glass was given no right. Check that its API server runs the ValidatingAdmissionPolicy plugin, and run this again`,
      );
  } finally {
    for (const resource of Object.keys(specs))
      await api.send({
        method: 'DELETE',
        path: `${admission}/${resource}/${name}`,
      });
  }
}
