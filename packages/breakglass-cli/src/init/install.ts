import {
  noExecOptionsOf,
  onlyWarnsIn,
  renderManifests,
  renderOptionsOf,
  type Manifest,
  type NoExecOptions,
} from '@tower/plugin-breakglass-node/internal';
import { collectionOf } from '../cluster/Api';
import { valuesOf } from '../config/portalConfig';
import type { CheckedCluster } from '../doctor/CheckedCluster';
import { flightNamespacesOf } from '../doctor/checks/namespaces';
import { whoIs } from '../doctor/portalIdentity';
import { awaitAdmission } from './awaitAdmission';
import type { Plan } from './plan';

const pathOf = (object: Manifest) =>
  `${collectionOf(object)}/${object.metadata.name}`;

/** Only a first installation. A change to one that serves sessions needs the steps of an upgrade. */
export async function planInstall(
  checked: CheckedCluster,
): Promise<Partial<Plan>> {
  const { api, portal, cluster } = checked;
  const values = valuesOf(portal, cluster);
  const files = renderManifests(renderOptionsOf(values));
  const objectsIn = (folder: string) =>
    files
      .filter(({ path }) => path.startsWith(folder))
      .flatMap(file => file.objects);
  const [policies, rights] = ['policies/', 'rbac/'].map(objectsIn);
  // It is created last, so without it an earlier run may have stopped half way.
  if (await api.find(pathOf(rights.at(-1)!))) return {};

  const create = async (objects: Manifest[]) => {
    for (const object of objects)
      await api.createIfAbsent(collectionOf(object), asApplied(object));
  };
  return {
    changes: [
      {
        title:
          'Install the admission policies, and then the roles and the reaper',
        details: [
          '"breakglass manifests" prints them, once the configuration is written',
        ],
        async apply() {
          await create(policies);
          await awaitAdmission(api);
          await create(rights);
        },
      },
    ],
    notes: await whoLosesExec(checked, noExecOptionsOf(values)),
  };
}

/** So that a later `kubectl apply` can remove a field. */
function asApplied(object: Manifest): Manifest {
  const annotations = {
    ...object.metadata.annotations,
    'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(object),
  };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

async function whoLosesExec(
  checked: CheckedCluster,
  noExec: NoExecOptions,
): Promise<string[]> {
  const [{ username, groups }, onFlight] = await Promise.all([
    whoIs(checked.api),
    flightNamespacesOf(checked),
  ]);
  const closing = onFlight
    .map(({ name }) => name)
    .filter(name => !onlyWarnsIn(noExec, name));
  const some = [...closing.slice(0, 10), ...(closing.length > 10 ? ['…'] : [])];
  return [
    closing.length > 0 &&
      `kubectl exec will be refused at once in the namespaces that are already labelled as Flight (${closing.length}): ${some.join(', ')}. To begin with warnings, add --warn-only.`,
    !noExec.operatorGroups.some(group => groups.includes(group)) &&
      `You (${username}) are in no operator group, so you too lose kubectl exec on Flight. Your groups are: ${groups.join(', ')}. To keep it, add --operator-group.`,
  ].filter(note => note !== false);
}
