// Which pods Backstage's Kubernetes plugin shows for an entity. Anyone can write these annotations, so they give no right.
import type { Entity } from '@backstage/catalog-model';
import {
  selects,
  type Selecting,
} from '@tower/plugin-breakglass-node/internal';
import type { Pod } from '../cluster/Cluster';

export const kubernetesId = 'backstage.io/kubernetes-id';

type Requirement = NonNullable<
  Selecting['selector']['matchExpressions']
>[number];

export interface Place {
  cluster: string;
  namespace: string;
}

export interface CatalogSelector {
  cluster?: string;
  namespace?: string;
  /** Undefined if the entity's selector cannot be read. */
  requirements?: Requirement[];
}

export function catalogSelectorOf({ metadata }: Entity): CatalogSelector {
  const annotations = metadata.annotations ?? {};
  const text = annotations['backstage.io/kubernetes-label-selector'];
  const id = annotations[kubernetesId] || metadata.name;
  return {
    cluster: annotations['backstage.io/kubernetes-cluster'] || undefined,
    namespace: annotations['backstage.io/kubernetes-namespace'] || undefined,
    requirements: text
      ? parseSelector(text)
      : [{ key: kubernetesId, operator: 'In', values: [id] }],
  };
}

export function looksIn(
  { cluster, namespace }: CatalogSelector,
  place: Place,
): boolean {
  return (
    (cluster ?? place.cluster) === place.cluster &&
    (namespace ?? place.namespace) === place.namespace
  );
}

export function shows({ requirements }: CatalogSelector, pod: Pod): boolean {
  return (
    requirements !== undefined &&
    selects({ matchExpressions: requirements }, pod.metadata?.labels ?? {})
  );
}

const longestSelector = 2000;
const requirementPattern =
  /^(?<not>!\s*)?(?<key>[\w./-]+)(\s*(?<sign>==?|!=)\s*(?<value>[\w.-]*)|\s+(?<word>in|notin)\s*\((?<set>[\w.,\s-]*)\))?$/;

/** In kubectl's syntax. */
function parseSelector(text: string): Requirement[] | undefined {
  if (text.length > longestSelector) return undefined;
  const requirements: Requirement[] = [];
  for (const part of text.split(/,(?![^(]*\))/)) {
    const { not, key, sign, value, word, set } =
      requirementPattern.exec(part.trim())?.groups ?? {};
    if (!key || (not && (sign || word))) return undefined;
    if (!sign && !word)
      requirements.push({ key, operator: not ? 'DoesNotExist' : 'Exists' });
    else
      requirements.push({
        key,
        operator: sign === '!=' || word === 'notin' ? 'NotIn' : 'In',
        values: sign ? [value] : set.split(',').map(each => each.trim()),
      });
  }
  return requirements;
}
