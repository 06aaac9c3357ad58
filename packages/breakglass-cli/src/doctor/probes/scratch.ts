import type { V1Namespace } from '@kubernetes/client-node';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import {
  installedName,
  labels,
  managed,
} from '@tower/plugin-breakglass-node/internal';
import { randomBytes } from 'node:crypto';
import type { Api } from '../../cluster/Api';
import { fail, unknown, type Finding } from '../finding';

export const scratchLabel = 'hangar.io/breakglass-doctor';
const lifeMinutes = 15;
const namespaces = '/api/v1/namespaces';
const prefix = installedName('doctor-');

/** Runs a probe in a namespace of its own, which holds all that it creates and is deleted whatever happens. */
export async function inScratchNamespace(
  api: Api,
  extraLabels: Record<string, string>,
  probe: (namespace: string) => Promise<Finding[]>,
): Promise<Finding[]> {
  await removeLeftovers(api);
  const name = prefix + randomBytes(4).toString('hex');
  const metadata = {
    name,
    labels: {
      ...extraLabels,
      ...managed,
      [scratchLabel]: 'true',
      [labels.ttl]: `${lifeMinutes}m`,
    },
  };
  const steady = api.uninterrupted();

  let created = false;
  let findings: Finding[];
  try {
    await steady.create(namespaces, { metadata });
    created = true;
    // The default account comes a moment later, and no pod is admitted without one.
    await api.poll(15, () =>
      api.find(`${namespaces}/${name}/serviceaccounts/default`),
    );
    findings = await probe(name);
  } catch (error) {
    findings = [
      unknown(
        `The probe could not run: ${messageOf(error)}.`,
        'It needs a cluster admin, who may create a namespace with pods in it and impersonate.',
      ),
    ];
  }

  try {
    // Even after a failed creation, whose answer may merely have been lost.
    await steady.expect({ method: 'DELETE', path: `${namespaces}/${name}` });
  } catch (error) {
    if (created)
      findings.push(
        fail(
          `The probe's namespace was not deleted: ${messageOf(error)}.`,
          `kubectl delete namespace ${name}`,
        ),
      );
  }
  return findings;
}

/** Those of a run that was killed. A younger one may be in use. */
async function removeLeftovers(api: Api): Promise<void> {
  for (const { metadata } of await api.list<V1Namespace>(
    namespaces,
    `${scratchLabel}=true`,
  )) {
    if (isLeftover(metadata))
      await api.send({
        method: 'DELETE',
        path: `${namespaces}/${metadata?.name}`,
      });
  }
}

export function isLeftover(metadata: V1Namespace['metadata']): boolean {
  const age =
    Date.now() - new Date(metadata?.creationTimestamp ?? Date.now()).getTime();
  return (
    Boolean(metadata?.name?.startsWith(prefix)) && age > lifeMinutes * 60_000
  );
}
