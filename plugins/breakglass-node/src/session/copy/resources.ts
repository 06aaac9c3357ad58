import type {
  V1Container,
  V1LimitRange,
  V1ResourceRequirements,
} from '@kubernetes/client-node';
import type { Terms } from '@tower/plugin-breakglass-common/internal';
import { copyMemory, defaultShellLimits } from '../bounds';
import { compact, pick } from '../fields';
import { storageLimitOf } from '../logCap';
import { amountOf, MiB, quantityOf } from '../quantity';
import { isSidecar, type Target } from '../target';
import { fit, rulesFor, type Demand, type Size } from './limitRanges';
import { lineupOf } from './lineup';

export const ordinaryResources = [
  'cpu',
  'memory',
  'ephemeral-storage',
] as const;
type Resource = (typeof ordinaryResources)[number];

export interface CopySizes {
  shell: V1ResourceRequirements;
  installer: V1ResourceRequirements;
  /** Of the original's containers, by name. */
  apps: Record<string, V1ResourceRequirements>;
  /** A budget for the whole pod, where the original has one and runs. */
  pod: V1ResourceRequirements;
  refusal?: string;
}

const asleep: Record<Resource, Demand> = {
  cpu: { request: 0.001, limit: 0.5, least: 0.02 },
  memory: { request: 8 * MiB, limit: 32 * MiB, least: 24 * MiB },
  'ephemeral-storage': { request: 8 * MiB, limit: 16 * MiB, least: 8 * MiB },
};

/** What a held app's programs may use, where the original has no limit. */
const unlimited = { cpu: 1, memory: 1024 * MiB, 'ephemeral-storage': 64 * MiB };

const amount = (quantity?: string) => (quantity ? amountOf(quantity) : 0);

/** A quota refuses a container that states no resources, and a LimitRange one that states the wrong ones. */
export function sizeCopy(
  target: Target,
  terms: Terms,
  limitRanges: V1LimitRange[] = [],
  { scratchBytes } = defaultShellLimits,
): CopySizes {
  const { init, main } = lineupOf(target, terms);
  const lasting = [...main, ...init.filter(isSidecar)];
  // The shell's log counts against the sum of the pod's limits, so it adds its own.
  const storage = storageLimitOf(target.spec);
  const shell: Record<Resource, Demand> = {
    cpu: { request: 0.05, limit: 0.5, least: 0.05 },
    memory: {
      request: 64 * MiB,
      limit: copyMemory + scratchBytes,
      least: 48 * MiB,
    },
    'ephemeral-storage': {
      request: 16 * MiB,
      limit: Math.max(storage ?? 0, 64 * MiB),
      least: 16 * MiB,
    },
  };
  const sizes: CopySizes = { shell: {}, installer: {}, apps: {}, pod: {} };
  // Claims are never copied, since the original may be using theirs.
  for (const { name, resources } of [...init, ...main])
    sizes.apps[name] = terms.hold ? {} : pick(resources, 'requests', 'limits');

  for (const resource of ordinaryResources) {
    if (resource === 'ephemeral-storage' && !storage) continue;
    const limitOf = ({ resources }: V1Container) =>
      amount(resources?.limits?.[resource]);
    const parts: [V1ResourceRequirements, Demand][] = [
      [sizes.shell, shell[resource]],
      ...[...lasting]
        .sort((a, b) => limitOf(b) - limitOf(a))
        .map((container): [V1ResourceRequirements, Demand] => [
          sizes.apps[container.name],
          (terms.hold ? heldDemand : runningDemand)(
            resource,
            container,
            target,
          ),
        ]),
    ];
    if (terms.hold && terms.processAccess)
      parts.unshift([sizes.installer, asleep[resource]]);
    const fitted = fit(
      resource,
      parts.map(([, demand]) => demand),
      limitRanges,
    );
    if (!fitted)
      return {
        ...sizes,
        refusal: `A copy's ${parts.length > 1 ? `${parts.length} containers do` : 'container does'} not fit what the namespace's LimitRange allows a pod of ${resource}. Debug the live pod${parts.length > 1 ? ', or a held copy with no process access' : ''}.`,
      };
    parts.forEach(([resources, { limit, isAdmitted }], index) => {
      if (!isAdmitted || fitted[index].limit < limit - 1e-6)
        set(resources, resource, fitted[index]);
    });
  }
  return terms.hold
    ? sizes
    : { ...sizes, pod: grownBudget(target, sizes.shell, limitRanges) };
}

function set(
  resources: V1ResourceRequirements,
  name: string,
  size: Size,
): void {
  resources.requests = {
    ...resources.requests,
    [name]: quantityOf(name, size.request),
  };
  resources.limits = {
    ...resources.limits,
    [name]: quantityOf(name, size.limit),
  };
}

/** It asks for next to nothing, and keeps its limit for the programs that are run in it. */
function heldDemand(
  resource: Resource,
  { resources }: V1Container,
  { spec }: Target,
): Demand {
  const { request, least } = asleep[resource];
  const limit =
    amount(
      resources?.limits?.[resource] ?? spec.resources?.limits?.[resource],
    ) || Math.max(unlimited[resource], amount(resources?.requests?.[resource]));
  return { request, limit: Math.max(limit, least), least };
}

function runningDemand(resource: Resource, { resources }: V1Container): Demand {
  const limit = amount(resources?.limits?.[resource]);
  return {
    request: amount(resources?.requests?.[resource]) || limit,
    limit,
    least: limit / 2,
    isAdmitted: true,
  };
}

function grownBudget(
  { spec }: Target,
  shell: V1ResourceRequirements,
  limitRanges: V1LimitRange[],
): V1ResourceRequirements {
  const grown = (side: 'requests' | 'limits') =>
    Object.fromEntries(
      Object.entries(spec.resources?.[side] ?? {}).map(([name, quantity]) => [
        name,
        quantityOf(
          name,
          Math.min(
            amountOf(quantity) + amount(shell[side]?.[name]),
            rulesFor(name, 'Pod', limitRanges).max,
          ),
        ),
      ]),
    );
  return compact({ requests: grown('requests'), limits: grown('limits') });
}
