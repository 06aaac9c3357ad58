import type { V1Namespace, V1PodList } from '@kubernetes/client-node';
import {
  isPlatformNamespace,
  namespaceTier,
} from '@tower/plugin-breakglass-node/internal';
import { ok, warn, withItems, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';
import { scratchLabel } from '../probes/scratch';

interface Namespace {
  name: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  isApp: boolean;
}

export async function namespacesOf({
  api,
  portal: { keys },
}: CheckedCluster): Promise<Namespace[]> {
  const all = await api.list<V1Namespace>(
    '/api/v1/namespaces',
    `!${scratchLabel}`,
  );
  return all
    .filter(({ metadata }) => !metadata?.deletionTimestamp)
    .map(({ metadata: { name = '', labels = {}, annotations = {} } = {} }) => ({
      name,
      labels,
      annotations,
      isApp: Boolean(labels[keys.app] && labels[keys.env]),
    }));
}

export async function flightNamespacesOf(
  checked: CheckedCluster,
): Promise<Namespace[]> {
  const rules = {
    groundCluster: checked.cluster.ground,
    keys: checked.portal.keys,
  };
  return (await namespacesOf(checked)).filter(
    ({ isApp, labels }) =>
      isApp && namespaceTier(labels, rules).tier === 'flight',
  );
}

const nameOf = ({ name }: Namespace) => name;

export async function checkNamespaces(
  checked: CheckedCluster,
): Promise<Finding[]> {
  const {
    api,
    portal: { keys },
    cluster,
  } = checked;
  const namespaces = await namespacesOf(checked);
  const apps = namespaces.filter(({ isApp }) => isApp);
  const inDefault = await api.get<V1PodList>(
    '/api/v1/namespaces/default/pods?limit=1',
  );
  const isSystem = (name: string) =>
    isPlatformNamespace(name) ||
    name === cluster.manifests?.serviceAccount?.split('/')[0] ||
    (name === 'default' && inDefault.items.length === 0);
  const tierOf = ({ labels }: Namespace) =>
    namespaceTier(labels, { groundCluster: cluster.ground, keys });

  const findings = withItems([
    warn(
      'These namespaces belong to no app: they offer no session, and no-exec does not guard them.',
      `\`breakglass survey\` suggests their labels. For one that holds an app: kubectl label namespace NAME ${keys.app}=APP ${keys.env}=ENVIRONMENT`,
      namespaces
        .filter(({ name, isApp }) => !isApp && !isSystem(name))
        .map(nameOf),
    ),
    warn(
      'These namespaces count as Flight only because their tier is missing or misspelt.',
      `kubectl label --overwrite namespace NAME ${keys.tier}=flight, or ${keys.tier}=ground`,
      apps
        .filter(
          app =>
            tierOf(app).rule === 'default' ||
            !['ground', 'flight', undefined].includes(app.labels[keys.tier]),
        )
        .map(nameOf),
    ),
  ]);
  return findings.length > 0
    ? findings
    : [
        ok(
          `Every namespace has its app and tier. App namespaces: ${apps.length}.`,
        ),
      ];
}

export async function checkOwners(checked: CheckedCluster): Promise<Finding[]> {
  const { keys } = checked.portal;
  const onFlight = await flightNamespacesOf(checked);
  const unpinned = onFlight.filter(
    ({ annotations }) => !annotations[keys.owner]?.trim(),
  );
  if (unpinned.length === 0)
    return [
      ok(
        `Every Flight namespace pins its owner. Flight namespaces: ${onFlight.length}.`,
      ),
    ];
  return [
    warn(
      'These Flight namespaces do not pin their owner, so whoever edits the catalog chooses it.',
      `kubectl annotate namespace NAME ${keys.owner}=group:default/TEAM`,
      unpinned.map(nameOf),
    ),
  ];
}
