import type { V1NetworkPolicy } from '@kubernetes/client-node';
import type { EgressProfile } from '@tower/plugin-breakglass-common/internal';
import { annotations, installedName, labels } from '../marks';
import { selects } from '../selector';
import { ownLabels } from '../session/copy/ownLabels';
import type { EgressProfiles } from './egressProfiles';
import { installedMetadata, type Manifest } from './installation';

type NetworkPolicy = Manifest & V1NetworkPolicy;

const header = { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' };
const copies = { [labels.copy]: 'true' };

export function renderEgress({
  namespaces,
  profiles,
}: EgressProfiles): NetworkPolicy[] {
  const everyNamespace = new Set([
    ...namespaces,
    ...profiles.flatMap(profile => profile.namespaces),
  ]);
  const denials = [...everyNamespace].map(namespace => ({
    ...header,
    metadata: installedMetadata('default-deny', 'policies', namespace),
    spec: {
      podSelector: { matchLabels: copies },
      policyTypes: ['Ingress', 'Egress'],
    },
  }));
  const openings = profiles.flatMap(
    ({ name, description, egress, namespaces: offeredIn }) =>
      offeredIn.map(namespace => {
        const metadata = installedMetadata(
          `egress-${name}`,
          'policies',
          namespace,
        );
        return {
          ...header,
          metadata: {
            ...metadata,
            annotations: {
              ...metadata.annotations,
              ...(description && { [annotations.description]: description }),
            },
          },
          spec: {
            podSelector: { matchLabels: { ...copies, [labels.egress]: name } },
            policyTypes: ['Egress'],
            egress,
          },
        };
      }),
  );
  return [...denials, ...openings];
}

/**
 * What one namespace's NetworkPolicies offer a copy. They add up, so `defaultDeny` is false if any of
 * them, break-glass's or not, lets a copy with no network out. Whether the cluster enforces them is not known here.
 */
export function egressProfilesOf(policies: V1NetworkPolicy[]): {
  profiles: EgressProfile[];
  defaultDeny: boolean;
} {
  const onClosedCopy = policies.filter(policy => governsEgress(policy, 'none'));
  return {
    profiles: policies
      .flatMap(profileOf)
      .sort((a, b) => a.name.localeCompare(b.name)),
    defaultDeny:
      onClosedCopy.length > 0 &&
      onClosedCopy.every(({ spec }) => !spec?.egress?.length),
  };
}

function profileOf(policy: V1NetworkPolicy): EgressProfile[] {
  const name = policy.spec?.podSelector?.matchLabels?.[labels.egress];
  if (
    !name ||
    policy.metadata?.name !== installedName(`egress-${name}`) ||
    !governsEgress(policy, name)
  )
    return [];
  const description = policy.metadata.annotations?.[annotations.description];
  return [{ name, ...(description && { description }) }];
}

function governsEgress({ spec }: V1NetworkPolicy, network: string): boolean {
  return (
    Boolean(spec?.policyTypes?.includes('Egress')) &&
    selects(spec?.podSelector ?? {}, ownLabels(network))
  );
}
