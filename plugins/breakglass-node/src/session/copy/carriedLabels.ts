import type { V1LabelSelector, V1Pod } from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { selects } from '../../selector';
import type { Surroundings } from '../surroundings';
import { ownLabels } from './ownLabels';

/** An object that would send a pod traffic, adopt it, count it or open its network. */
export interface Selecting {
  kind: string;
  name: string;
  selector: V1LabelSelector;
}

/** The original's labels of the configured keys, but none that would change what selects the copy. */
export function carriedLabels(
  original: V1Pod,
  { network }: Pick<Terms, 'network'>,
  { keys, selecting }: Surroundings['copyLabels'] = { keys: [], selecting: [] },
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
