import type { V1LabelSelector } from '@kubernetes/client-node';

export function selects(
  { matchLabels = {}, matchExpressions = [] }: V1LabelSelector,
  podLabels: Record<string, string>,
): boolean {
  return (
    Object.entries(matchLabels).every(
      ([key, value]) => podLabels[key] === value,
    ) &&
    matchExpressions.every(({ key, operator, values }) => {
      const found = values?.length
        ? values.includes(podLabels[key])
        : Object.hasOwn(podLabels, key);
      return ['In', 'Exists'].includes(operator) ? found : !found;
    })
  );
}
