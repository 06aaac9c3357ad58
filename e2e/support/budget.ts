import { expect } from '@playwright/test';
import { apply, kubectl } from './kubectl.ts';

/** Puts every pod of a namespace under the disruption budget `quorum`, and waits until the cluster has counted them. */
export async function setBudget(
  namespace: string,
  minAvailable: number,
): Promise<void> {
  const budget = {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: 'quorum' },
    spec: { minAvailable, selector: {} },
  };
  await apply([budget], { namespace });
  const desired = [
    'get',
    'pdb/quorum',
    '--output=jsonpath={.status.desiredHealthy}',
  ];
  await expect
    .poll(() => kubectl(desired, { namespace }))
    .toBe(`${minAvailable}`);
}
