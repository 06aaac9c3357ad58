import type {
  V1LimitRange,
  V1PodSpec,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import { copyMemory, defaultShellLimits } from '../bounds';
import { compact, pick } from '../fields';
import { storageLimitOf } from '../logCap';
import { amountOf, MiB, quantityOf } from '../quantity';

export const ordinaryResources = ['cpu', 'memory', 'ephemeral-storage'];

interface Size {
  request: number;
  limit: number;
}

/** A quota refuses a container that states no resources, and a LimitRange one that states the wrong ones. */
export function shellResources(
  original: V1PodSpec,
  limitRanges: V1LimitRange[] = [],
  { scratchBytes } = defaultShellLimits,
): V1ResourceRequirements {
  const wanted: Record<string, Size> = {
    cpu: { request: 0.05, limit: 0.5 },
    memory: { request: 64 * MiB, limit: copyMemory + scratchBytes },
  };
  // The shell's log and the held app's `sleep` count against the sum of the pod's limits, so they add their own.
  const storage = storageLimitOf(original);
  if (storage)
    wanted['ephemeral-storage'] = {
      request: 16 * MiB,
      limit: Math.max(storage, 64 * MiB),
    };

  const sizes = Object.entries(wanted).map(
    ([name, size]) => [name, fit(name, size, limitRanges)] as const,
  );
  const quantities = (side: keyof Size) =>
    Object.fromEntries(
      sizes.map(([name, size]) => [name, quantityOf(name, size[side])]),
    );
  return { requests: quantities('request'), limits: quantities('limit') };
}

function fit(resource: string, size: Size, limitRanges: V1LimitRange[]): Size {
  const rules = limitRanges
    .flatMap(({ spec }) => spec?.limits ?? [])
    .filter(({ type }) => type === 'Container');
  const bounds = (field: 'min' | 'max' | 'maxLimitRequestRatio') =>
    rules.flatMap(rule => rule[field]?.[resource] ?? []).map(amountOf);
  const clamp = (amount: number) =>
    Math.min(Math.max(amount, ...bounds('min')), ...bounds('max'));

  const limit = clamp(size.limit);
  const unit = resource === 'cpu' ? 0.001 : MiB;
  const leastByRatio =
    Math.ceil(limit / Math.min(...bounds('maxLimitRequestRatio')) / unit) *
    unit;
  return {
    request: Math.min(limit, Math.max(clamp(size.request), leastByRatio)),
    limit,
  };
}

/** A held app needs no devices. Claims are never copied, since the original may be using theirs. */
export function appResources(
  { requests, limits }: V1ResourceRequirements = {},
  hold: boolean,
): V1ResourceRequirements {
  return compact(
    hold
      ? {
          requests: pick(requests, ...ordinaryResources),
          limits: pick(limits, ...ordinaryResources),
        }
      : { requests, limits },
  );
}

/** A budget for the whole pod must grow by the shell's share. */
export function podResources(
  original: V1PodSpec,
  shell: V1ResourceRequirements,
  hold: boolean,
): V1ResourceRequirements {
  const budget = appResources(original.resources, hold);
  const grown = (side: 'requests' | 'limits') =>
    Object.fromEntries(
      Object.entries(budget[side] ?? {}).map(([name, quantity]) => [
        name,
        quantityOf(
          name,
          amountOf(quantity) + amountOf(shell[side]?.[name] ?? '0'),
        ),
      ]),
    );
  return compact({ requests: grown('requests'), limits: grown('limits') });
}
