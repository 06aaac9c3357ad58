// In a shared namespace a pod's label is read as a component's name, but to Backstage it is an id that any entity may declare.
import { displayName } from '@tower/plugin-breakglass-common/internal';
import { isCopy, type LabelKeys } from '@tower/plugin-breakglass-node/internal';
import type { Pod } from '../cluster/Cluster';
import {
  catalogSelectorOf,
  kubernetesId,
  looksIn,
  shows,
  type Place,
} from './catalogSelector';
import type { App, Directory, Person } from './Directory';

/** That a pod which the label gives to an app may be another team's. */
export interface Doubt {
  message: string;
  /** Another team's component declares the label's value, and this one does not. */
  isStrong: boolean;
}

/** An admin has an owner's rights whoever the owner is. */
export function bars(doubt: Doubt | undefined, { isAdmin }: Person): boolean {
  return Boolean(doubt?.isStrong) && !isAdmin;
}

/** The components whose `kubernetes-id` is this app's name. None matters where pods are told apart by another label. */
export async function componentsDeclaring(
  app: App,
  directory: Directory,
  keys: LabelKeys,
): Promise<App[]> {
  if (keys.component !== kubernetesId) return [];
  return directory.components({ [kubernetesId]: app.entity.metadata.name });
}

export function doubtAbout(
  pod: Pod,
  app: App,
  declaring: App[],
  place: Place,
  keys: LabelKeys,
): Doubt | undefined {
  const { labels = {}, annotations = {} } = pod.metadata ?? {};
  if (annotations[keys.entity]) return undefined;
  const rivals = declaring.filter(
    ({ ref, owners, entity }) =>
      ref !== app.ref &&
      !owners.some(owner => app.owners.includes(owner)) &&
      looksIn(catalogSelectorOf(entity), place),
  );
  if (rivals.length === 0) return undefined;
  const names = rivals.map(({ ref }) => displayName(ref)).join(', ');
  return {
    message: `The pods labelled ${kubernetesId}=${labels[kubernetesId]} in ${place.namespace} may be another team's: the catalog gives that id to ${names}. The team that deploys them can settle it, by naming its component in the annotation ${keys.entity} of their pod template.`,
    isStrong: !declaring.some(({ ref }) => ref === app.ref),
  };
}

/** Why an app has none of the pods that its Kubernetes tab shows here, if it shows any. */
export function whyNoneOfTheShown(
  pods: Pod[],
  app: App,
  place: Place,
  keys: LabelKeys,
): string | undefined {
  const selector = catalogSelectorOf(app.entity);
  return looksIn(selector, place) &&
    pods.some(pod => !isCopy(pod) && shows(selector, pod))
    ? `The catalog's annotations select pods in ${place.namespace} for ${displayName(app.ref)}, but several components share that namespace, and there a pod belongs to the component that its ${keys.component} label names. If they are this component's, add the annotation ${keys.entity}: ${app.ref} to their pod template.`
    : undefined;
}
