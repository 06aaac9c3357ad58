// How much the supervisor lets a shell use.
import type {
  V1PodSpec,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import { amountOf, KiB, MiB } from './quantity';
import { lastingContainers } from './target';

export const defaultShellLimits = {
  scratchBytes: 256 * MiB,
  liveScratchBytes: 64 * MiB,
  liveMemoryBytes: 256 * MiB,
  processes: 128,
  connections: 64,
  downloadBytes: 8 * 1024 * MiB,
  downloadFiles: 100,
  activityEvents: 100_000,
  activityEventBytes: 8 * KiB,
};
export type ShellLimits = typeof defaultShellLimits;

/** Scratch space is memory too, so it is a part of `memory`. */
export interface Bounds {
  memory: number;
  scratch: number;
}

/** The supervisor and bash take about half of this. */
const leastMemory = 16 * MiB;

/** What a copy's debug container has for programs, beside its scratch space. */
export const copyMemory = 256 * MiB;

const wholeMiB = (bytes: number) => Math.floor(bytes / MiB) * MiB;

/** What the kernel holds the whole pod to. It has a limit only if each container has one. */
export function memoryLimitOf(spec: V1PodSpec): number | undefined {
  const limitOf = ({ resources }: { resources?: V1ResourceRequirements }) =>
    resources?.limits?.memory ? amountOf(resources.limits.memory) : Infinity;
  const limit = Math.min(
    limitOf(spec),
    lastingContainers(spec).reduce((sum, each) => sum + limitOf(each), 0),
  );
  return Number.isFinite(limit) ? limit : undefined;
}

/** An eighth of the pod's limit, which leaves room to notice an overrun beside an app at four fifths of it. */
export function liveBounds(spec: V1PodSpec, limits: ShellLimits): Bounds {
  const share = wholeMiB((memoryLimitOf(spec) ?? Infinity) / 8);
  const memory = Math.max(leastMemory, Math.min(share, limits.liveMemoryBytes));
  return {
    memory,
    scratch: Math.min(limits.liveScratchBytes, wholeMiB(memory / 4)),
  };
}

/** A little under the container's own limit, at which the kernel may kill the supervisor too. */
export function copyBounds(
  { limits: own = {} }: V1ResourceRequirements,
  limits: ShellLimits,
): Bounds {
  const limit = amountOf(own.memory);
  return {
    memory: wholeMiB((limit * 7) / 8),
    scratch: Math.min(
      limits.scratchBytes,
      Math.max(wholeMiB(limit / 2), limit - copyMemory),
    ),
  };
}
