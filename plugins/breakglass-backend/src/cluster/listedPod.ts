import type { V1Pod } from '@kubernetes/client-node';
import type { TargetPod } from '@tower/plugin-breakglass-common/internal';
import { summarize } from './podStatus';

/** What a page shows of a pod, and the marks that say whose it is. */
export interface ListedPod extends Pick<V1Pod, 'metadata'> {
  summary: TargetPod;
}

/** `pod` is an item of a plain list, so the times that a summary shows have yet to be parsed. */
export function listedPod(pod: V1Pod): ListedPod {
  const { metadata = {}, status = {} } = pod;
  metadata.creationTimestamp &&= new Date(metadata.creationTimestamp);
  const { initContainerStatuses = [], containerStatuses = [] } = status;
  for (const each of [...initContainerStatuses, ...containerStatuses])
    for (const exit of [each.state?.terminated, each.lastState?.terminated])
      if (exit?.finishedAt) exit.finishedAt = new Date(exit.finishedAt);

  const { labels, annotations } = metadata;
  return { metadata: { labels, annotations }, summary: summarize(pod) };
}
