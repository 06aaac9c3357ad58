import type { V1Pod } from '@kubernetes/client-node';
import { termsOf, type Terms } from '@tower/plugin-breakglass-common/internal';
import { isCopy } from '../marks';
import { defaultShellLimits, type ShellLimits } from './bounds';
import { carriedLabels } from './copy/carriedLabels';
import { copyNotices } from './copy/notices';
import { sizeCopy } from './copy/resources';
import { noRoomForOutput } from './live';
import { liveLogCap, smallestLogCap } from './logCap';
import { accessNotices, liveNotices } from './notices';
import type { Surroundings } from './surroundings';
import { findTarget, isInitStep, noSuchContainer, type Target } from './target';
import { runAsOf } from './user';
import { userNotice } from './userNotice';

export interface Plan {
  /** As they would be granted: a live pod that shares its processes turns process access on, and `runAs` is filled in. */
  terms: Terms;
  /** Plain sentences on what is special about this pod. */
  notices: string[];
  /** Why the session cannot work, and what to do instead. */
  refusal?: string;
  /** The refusal or the notice that a held copy would not have. */
  whyHeldCopy?: string;
}

export function planSession(
  pod: V1Pod,
  container: string,
  asked: Terms,
  {
    limits = defaultShellLimits,
    limitRanges,
    defaultUser,
    copyLabels,
  }: Surroundings & { limits?: ShellLimits } = {},
): Plan {
  const target = findTarget(pod, container);
  if (!target)
    return {
      terms: asked,
      notices: [],
      refusal: noSuchContainer(pod, container),
    };

  const live = asked.mode === 'live';
  const terms = termsOf({
    ...asked,
    processAccess:
      asked.processAccess || (live && target.spec.shareProcessNamespace),
    runAs: asked.runAs ?? runAsOf(target),
  });
  const refusal = refusalOfAnyMode(target);
  if (refusal) return { terms, notices: [], refusal };
  const needsHold = live
    ? refusalOfLive(target)
    : refusalOfRunning(target, terms);
  if (needsHold)
    return { terms, notices: [], refusal: needsHold, whyHeldCopy: needsHold };
  const sizes = live ? undefined : sizeCopy(target, terms, limitRanges, limits);
  if (sizes?.refusal) return { terms, notices: [], refusal: sizes.refusal };

  const ofUser = userNotice(target, terms, defaultUser);
  return {
    terms,
    notices: [
      ...(sizes
        ? [
            ...copyNotices(target, terms, sizes, limits),
            ...carriedLabels(pod, terms, copyLabels).notices,
          ]
        : liveNotices(target, terms, limits)),
      ...(ofUser ? [ofUser] : []),
      ...accessNotices(target, terms),
    ],
    ...(ofUser &&
      terms.processAccess &&
      !terms.hold && { whyHeldCopy: ofUser }),
  };
}

function refusalOfRunning(target: Target, { hold }: Terms): string | undefined {
  return !hold && isInitStep(target)
    ? `${target.container.name} is an init container, which would have ended before a copy's shell starts. Debug a held copy with process access instead, and run it there by hand.`
    : undefined;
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
    const step = pod.status?.initContainerStatuses?.findLast(
      each => each.state?.running,
    );
    const other =
      step && state === 'PodInitializing'
        ? ` The pod is waiting for ${step.name}, which you can choose as the container.`
        : '';
    return `${container.name} in ${name} is not running (${state}), so there is nothing for a live session to join.${other} A held copy with process access has the same image, environment and volumes, and stays up.`;
  }
  return (liveLogCap(spec) ?? Infinity) < smallestLogCap
    ? noRoomForOutput(target)
    : undefined;
}
