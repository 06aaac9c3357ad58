// Which app a namespace or a pod belongs to. Only the cluster says so: nothing in the catalog can claim one.
import { parseEntityRef } from '@backstage/catalog-model';
import { isCopy, type LabelKeys } from '@tower/plugin-breakglass-node/internal';
import type { Namespace, Pod } from '../cluster/Cluster';
import { normalRef } from './Directory';

export interface Membership {
  environment: string;
  pinnedOwner?: string;
  /** The namespace holds several apps, so each pod says whose it is. */
  shared: boolean;
  includes(pod: Pod): boolean;
}

function marksOf(namespace: Namespace, keys: LabelKeys) {
  const { labels = {}, annotations = {} } = namespace.metadata ?? {};
  const { [keys.app]: app, [keys.env]: environment } = labels;
  if (!app || !environment) return undefined;
  const named = normalRef(annotations[keys.entity] ?? app, 'component');
  if (!named) return undefined;

  const shared = annotations[keys.shared] === 'true';
  const pin = annotations[keys.owner];
  return {
    named,
    environment,
    // A pin that is no ref stays as it is, and so matches nobody.
    pinnedOwner:
      pin === undefined
        ? undefined
        : (normalRef(pin, 'group') ?? JSON.stringify(pin)),
    shared,
    // A label cannot hold a whole ref, so the pods of a shared namespace are in its own entity's catalog namespace.
    appOf: ({ metadata }: Pod) =>
      shared
        ? normalRef(
            metadata?.annotations?.[keys.entity] ??
              metadata?.labels?.[keys.component] ??
              '',
            'component',
            parseEntityRef(named).namespace,
          )
        : named,
  };
}

/** Undefined when nothing in the namespace can belong to this app. */
export function membershipOf(
  namespace: Namespace,
  entityRef: string,
  keys: LabelKeys,
): Membership | undefined {
  const marks = marksOf(namespace, keys);
  if (!marks || (!marks.shared && marks.named !== entityRef)) return undefined;
  const { environment, pinnedOwner, shared, appOf } = marks;
  return {
    environment,
    pinnedOwner,
    shared,
    includes: pod => !isCopy(pod) && appOf(pod) === entityRef,
  };
}

/** The apps that a namespace holds. Only a shared one needs its pods for that. */
export async function appsIn(
  namespace: Namespace,
  keys: LabelKeys,
  pods: () => Promise<Pod[]>,
): Promise<string[]> {
  const marks = marksOf(namespace, keys);
  if (!marks) return [];
  if (!marks.shared) return [marks.named];
  const own = (await pods()).filter(pod => !isCopy(pod));
  return [...new Set(own.flatMap(pod => marks.appOf(pod) ?? []))];
}

export function labelCommand(entityRef: string, keys: LabelKeys): string {
  const { kind, namespace, name } = parseEntityRef(entityRef);
  const label = `kubectl label namespace NAMESPACE ${keys.app}=${name} ${keys.env}=ENVIRONMENT`;
  if (kind === 'component' && namespace === 'default') return label;
  return `${label} && kubectl annotate namespace NAMESPACE ${keys.entity}=${entityRef}`;
}
