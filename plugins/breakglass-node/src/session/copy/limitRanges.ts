// Makes one resource of a pod's containers fit a namespace's LimitRanges.
import type { V1LimitRange } from '@kubernetes/client-node';
import { amountOf, MiB } from '../quantity';

export interface Size {
  request: number;
  limit: number;
}

export interface Demand extends Size {
  /** The limit below which it is of no use. */
  least: number;
  /** A running app's, which the LimitRanges have admitted once already. Only its limit may fall. */
  isAdmitted?: boolean;
}

export function rulesFor(
  resource: string,
  type: 'Container' | 'Pod',
  limitRanges: V1LimitRange[],
): { min: number; max: number; ratio: number } {
  const rules = limitRanges
    .flatMap(({ spec }) => spec?.limits ?? [])
    .filter(rule => rule.type === type);
  const amounts = (field: 'min' | 'max' | 'maxLimitRequestRatio') =>
    rules.flatMap(rule => rule[field]?.[resource] ?? []).map(amountOf);
  return {
    min: Math.max(0, ...amounts('min')),
    max: Math.min(...amounts('max')),
    ratio: Math.min(...amounts('maxLimitRequestRatio')),
  };
}

/** Earlier demands give way first, and later ones grow first. Undefined if they cannot fit. */
export function fit(
  resource: string,
  demands: Demand[],
  limitRanges: V1LimitRange[],
): Size[] | undefined {
  // In whole millicores or bytes, so that sums are exact.
  const [scale, step] = resource === 'cpu' ? [1000, 1] : [1, MiB];
  const whole = (amount: number) => Math.round(amount * scale);
  const [container, pod] = (['Container', 'Pod'] as const).map(type => {
    const { min, max, ratio } = rulesFor(resource, type, limitRanges);
    return { min: whole(min), max: whole(max), ratio };
  });
  const clamp = (amount: number) =>
    Math.min(Math.max(whole(amount), container.min), container.max);
  const sizes = demands.map(({ request, limit, least, isAdmitted }) => ({
    request: isAdmitted ? whole(request) : clamp(request),
    limit: isAdmitted ? whole(limit) : clamp(limit),
    least: clamp(least),
    isAdmitted,
  }));
  const total = (side: keyof Size) =>
    sizes.reduce((sum, size) => sum + size[side], 0);

  const ratio = Math.min(container.ratio, pod.ratio);
  for (const size of sizes) {
    const spare = Math.max(0, size.limit - size.least);
    size.limit -= Math.min(spare, Math.max(0, total('limit') - pod.max));
  }
  const ours = sizes.filter(({ isAdmitted }) => !isAdmitted).reverse();
  for (const size of ours) {
    const lack = Math.max(0, pod.min - total('limit'));
    size.limit = Math.min(size.limit + lack, container.max);
    const byRatio = Math.ceil(size.limit / ratio / step) * step;
    size.request = Math.max(size.request, byRatio);
  }
  for (const size of sizes) size.request = Math.min(size.request, size.limit);
  for (const size of ours) {
    const lack = Math.max(0, pod.min - total('request'));
    size.request = Math.min(size.request + lack, size.limit);
  }
  return total('limit') > pod.max || total('request') < pod.min
    ? undefined
    : sizes.map(({ request, limit }) => ({
        request: request / scale,
        limit: limit / scale,
      }));
}
