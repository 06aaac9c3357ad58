import type { V1Pod } from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { isCopy } from '../marks';
import { defaultShellLimits } from './bounds';
import { copyNotices } from './copy/notices';
import { noRoomForOutput } from './live';
import { liveLogCap, smallestLogCap } from './logCap';
import { accessNotices, liveNotices } from './notices';
import { findTarget, noSuchContainer, type Target } from './target';

export interface Plan {
  /** As they would be granted: a live pod that shares its processes turns process access on. */
  terms: Terms;
  /** Plain sentences on what is special about this pod. */
  notices: string[];
  /** Why the session cannot work, and what to do instead. */
  refusal?: string;
}

export function planSession(
  pod: V1Pod,
  container: string,
  asked: Terms,
  limits = defaultShellLimits,
): Plan {
  const target = findTarget(pod, container);
  if (!target)
    return {
      terms: asked,
      notices: [],
      refusal: noSuchContainer(pod, container),
    };

  const live = asked.mode === 'live';
  const terms =
    live && target.spec.shareProcessNamespace
      ? { ...asked, processAccess: true }
      : asked;
  const refusal =
    refusalOfAnyMode(target) ?? (live ? refusalOfLive(target) : undefined);
  if (refusal) return { terms, notices: [], refusal };

  const notices = live
    ? liveNotices(target, terms, limits)
    : copyNotices(target, terms);
  return { terms, notices: [...notices, ...accessNotices(target, terms)] };
}

function refusalOfAnyMode({ name, pod, spec }: Target): string | undefined {
  if (isCopy(pod))
    return `${name} is another session's copy. Choose one of the app's own pods.`;
  if (
    (spec.os?.name ?? spec.nodeSelector?.['kubernetes.io/os']) === 'windows'
  ) {
    return `${name} is a Windows pod, and the debug container runs only on Linux.`;
  }
  return undefined;
}

function refusalOfLive(target: Target): string | undefined {
  const { name, pod, spec, container, status } = target;
  if (pod.metadata?.deletionTimestamp)
    return `${name} is being deleted. Choose another pod, or debug a copy.`;
  if (pod.metadata?.annotations?.['kubernetes.io/config.mirror']) {
    return `${name} is a static pod, to which Kubernetes cannot add a container. Debug a copy instead.`;
  }
  if (spec.hostPID || spec.hostIPC) {
    const shared = spec.hostPID ? 'processes' : 'shared memory';
    return `${name} shares the node's ${shared}, so a shell in it would reach other apps. Debug a copy instead.`;
  }
  if (!status?.state?.running) {
    const { waiting, terminated } = status?.state ?? {};
    const state =
      waiting?.reason ??
      terminated?.reason ??
      pod.status?.reason ??
      pod.status?.phase ??
      'Pending';
    return `${container.name} in ${name} is not running (${state}), so there is nothing for a live session to join. Debug a held copy instead: it has the same image, environment and volumes, and stays up.`;
  }
  return (liveLogCap(spec) ?? Infinity) < smallestLogCap
    ? noRoomForOutput(target)
    : undefined;
}
