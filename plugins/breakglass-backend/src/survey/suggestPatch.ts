import { parseEntityRef } from '@backstage/catalog-model';
import type { SurveyedNamespace } from '@tower/plugin-breakglass-common/internal';
import type { LabelKeys } from '@tower/plugin-breakglass-node/internal';
import type { Namespace, Pod } from '../cluster/Cluster';
import type { App } from '../targets/Directory';

type Patch = NonNullable<SurveyedNamespace['patch']>;
type Marks = Record<string, string | false | undefined>;

interface Findings {
  /** The components that the catalog points to, by ref. */
  suggested: App[];
  /** The pods that none of them shows. */
  unclaimed: Pod[];
  cluster: { name: string; isGround: boolean };
  keys: LabelKeys;
}

/** What a namespace lacks to be a target. It never suggests Ground, which only a person can know to be safe. */
export function suggestPatch(
  namespace: Namespace,
  { suggested, unclaimed, cluster, keys }: Findings,
): Patch | undefined {
  const { labels = {}, annotations = {} } = namespace.metadata ?? {};
  if (labels[keys.app] && labels[keys.env]) return undefined;
  const hasTier = cluster.isGround || labels[keys.ephemeralEnv] === 'true';
  const placing = {
    [keys.env]: guessEnvironment(namespace, cluster.name),
    [keys.tier]: !hasTier && 'flight',
  };
  // Somebody has said whose it is, and that outranks the catalog.
  if (labels[keys.app])
    return { labels: lacking(labels, placing), annotations: {} };

  const [first] = suggested;
  if (!first) return undefined;
  const owners = new Set(suggested.flatMap(app => app.owners));
  const isShared =
    suggested.length > 1 ||
    unclaimed.some(({ metadata }) => metadata?.labels?.[keys.component]);
  const { name, namespace: inCatalog } = parseEntityRef(first.ref);
  return {
    labels: lacking(labels, { [keys.app]: name, ...placing }),
    annotations: lacking(annotations, {
      [keys.entity]: inCatalog !== 'default' && first.ref,
      [keys.shared]: isShared && 'true',
      [keys.owner]: owners.size === 1 && [...owners][0],
    }),
  };
}

function lacking(had: Record<string, string>, wanted: Marks) {
  return Object.fromEntries(
    Object.entries(wanted).flatMap(([key, value]) =>
      value && !had[key] ? [[key, value]] : [],
    ),
  );
}

const environments =
  /(?:^|-)(dev|development|test|qa|uat|stage|staging|preprod|prod|production)(?:-|$)/;

/** It only names the environment on a page, so a wrong guess opens nothing. */
function guessEnvironment({ metadata }: Namespace, cluster: string): string {
  const { name = '', labels = {} } = metadata ?? {};
  return (
    labels.environment ||
    labels.env ||
    environments.exec(name)?.[1] ||
    cluster
      .slice(-63)
      .match(/[a-zA-Z0-9]+/g)
      ?.join('-') ||
    'default'
  );
}
