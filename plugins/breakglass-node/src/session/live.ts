import type {
  V1EphemeralContainer,
  V1Pod,
  V1VolumeMount,
} from '@kubernetes/client-node';
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { annotations, debugName, userProbeName } from '../marks';
import { defaultShellLimits, liveBounds } from './bounds';
import { liveLogCap, smallestLogCap } from './logCap';
import { shareableMounts, shellMounts } from './mounts';
import { buildShell, type Launch } from './shell';
import { targetOf, type Target } from './target';

/** An ephemeral container cannot mount part of a volume. */
export function isWholeMount(mount: V1VolumeMount): boolean {
  return !mount.subPath && !mount.subPathExpr;
}

export function noRoomForOutput({ name }: Target): string {
  return `Too little of ${name}'s ephemeral-storage limit is left for a shell's output, which could get the pod evicted. Debug a copy instead.`;
}

export function buildEphemeralContainer(
  pod: V1Pod,
  launch: Launch,
): V1EphemeralContainer {
  const target = targetOf(pod, launch.container);
  const logCap = liveLogCap(target.spec, debugName(launch.sessionId));
  if (logCap !== undefined && logCap < smallestLogCap) {
    throw new BreakglassError('target-unusable', noRoomForOutput(target));
  }
  const mounts = shellMounts(
    shareableMounts(target.container.volumeMounts, target.spec.volumes),
    isWholeMount,
  );
  const bounds = liveBounds(target.spec, launch.limits ?? defaultShellLimits);
  return {
    ...buildShell(target, launch, { mounts, logCap, bounds }),
    ...(launch.terms.processAccess && {
      targetContainerName: launch.container,
    }),
  };
}

/** A debug container that prints who the app runs as, and exits. By its name, nobody can attach to it. */
export function buildUserProbe(
  pod: V1Pod,
  launch: Launch,
): V1EphemeralContainer {
  const { args = [], ...shell } = buildEphemeralContainer(pod, {
    ...launch,
    terms: { ...launch.terms, volumeAccess: false },
  });
  return {
    ...shell,
    name: userProbeName(launch.sessionId),
    args: [...args, '--find-user=true'],
    stdin: false,
  };
}

/** The merge patch that declares process access on a live pod. The policy wants it there before the container. */
export function processAccessPatch(sessionId: string): object {
  return {
    metadata: { annotations: { [annotations.processAccess]: sessionId } },
  };
}
