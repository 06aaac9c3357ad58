import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { selects } from '../../selector';
import { ownLabels } from './ownLabels';

/** An object that would send a pod traffic, adopt it, count it or open its network. */
export interface Selecting {
  kind: string;
  name: string;
  selector: V1LabelSelector;
}

/** The labels that a copy should take from its original, and all in the namespace that selects pods. */
export interface CopyLabels {
  keys: string[];
  selecting: Selecting[];
}

/** The original's labels of the configured keys, but none that would change what selects the copy. */
export function carriedLabels(
  original: V1Pod,
  { network }: Pick<Terms, 'network'>,
  { keys, selecting }: CopyLabels = { keys: [], selecting: [] },
): { labels: Record<string, string>; notices: string[] } {
  const own = ownLabels(network);
  const theirs = original.metadata?.labels ?? {};
  const labels: Record<string, string> = {};
  const notices: string[] = [];
  for (const key of keys.filter(each => Object.hasOwn(theirs, each))) {
    const withIt = { ...labels, [key]: theirs[key], ...own };
    const affected = selecting.find(
      ({ selector }) => selects(selector, withIt) !== selects(selector, own),
    );
    if (affected)
      notices.push(
        `The copy does not get the label ${key}, because ${affected.kind} ${affected.name} selects pods by it. If the cluster demands that label, it will refuse the copy, so debug the live pod.`,
      );
    else labels[key] = theirs[key];
  }
  return { labels, notices };
}
