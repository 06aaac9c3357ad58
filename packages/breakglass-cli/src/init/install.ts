import type { V1Namespace } from '@kubernetes/client-node';
import {
  namespaceTier,
  onlyWarnsIn,
  renderManifests,
  type Manifest,
  type RenderOptions,
} from '@tower/plugin-breakglass-node/internal';
import { collectionOf, type Api } from '../cluster/Api';
import { whoIs } from '../doctor/portalIdentity';
import { awaitAdmission } from './awaitAdmission';
import type { Plan } from './plan';

const pathOf = (object: Manifest) =>
  `${collectionOf(object)}/${object.metadata.name}`;

/** Only a first installation. A change to one that serves sessions needs the steps of an upgrade. */
export async function planInstall(
  api: Api,
  options: RenderOptions,
): Promise<Plan> {
  const files = renderManifests(options);
  const objectsIn = (folder: string) =>
    files
      .filter(({ path }) => path.startsWith(folder))
      .flatMap(file => file.objects);
  const [policies, rights] = ['policies/', 'rbac/'].map(objectsIn);
  // It is created last, so without it an earlier run may have stopped half way.
  if (await api.find(pathOf(rights.at(-1)!))) return { changes: [], notes: [] };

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
    notes: await whoLosesExec(api, options),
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
  api: Api,
  options: RenderOptions,
): Promise<string[]> {
  const { keys, noExec } = options;
  const [{ username, groups }, apps] = await Promise.all([
    whoIs(api),
    api.list<V1Namespace>('/api/v1/namespaces', `${keys.app},${keys.env}`),
  ]);
  const closing = apps.flatMap(
    ({ metadata: { name = '', labels = {} } = {} }) =>
      namespaceTier(labels, options).tier === 'flight' &&
      !onlyWarnsIn(noExec!, name)
        ? [name]
        : [],
  );
  const some = [...closing.slice(0, 10), ...(closing.length > 10 ? ['…'] : [])];
  return [
    closing.length > 0 &&
      `kubectl exec will be refused at once in the namespaces that are already labelled as Flight (${closing.length}): ${some.join(', ')}. To begin with warnings, add --warn-only.`,
    !noExec?.operatorGroups.some(group => groups.includes(group)) &&
      `You (${username}) are in no operator group, so you too lose kubectl exec on Flight. Your groups are: ${groups.join(', ')}. To keep it, add --operator-group.`,
  ].filter(note => note !== false);
}
