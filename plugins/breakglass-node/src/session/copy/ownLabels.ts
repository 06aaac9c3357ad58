import { labels, managed } from '../../marks';
import { meshOptOut } from './mesh';

/** These would give every container variables or mounts that the policy admits in no shell. The app's containers keep the original's. */
export const agentOptOut = {
  labels: { 'admission.datadoghq.com/enabled': 'false' },
  annotations: {
    'dynatrace.com/inject': 'false',
    'k8tz.io/inject': 'false',
    'kubernetes.azure.com/no-http-proxy-vars': 'true',
  },
};

/** The labels that a NetworkPolicy can count on in every copy with this network. */
export function ownLabels(network: string): Record<string, string> {
  return {
    ...managed,
    [labels.copy]: 'true',
    [labels.egress]: network,
    ...meshOptOut.labels,
    ...agentOptOut.labels,
  };
}
