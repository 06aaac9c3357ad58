import { z } from 'zod';
import { kubernetesName, noneOf } from './names';

const cidr = z.union(
  [z.cidrv4(), z.cidrv6()],
  'must be an address range, such as 10.0.0.0/8',
);
const port = z.int().min(1).max(65535);

const selector = z.strictObject({
  matchLabels: z.record(z.string(), z.string()).optional(),
  matchExpressions: z
    .array(
      z.strictObject({
        key: z.string(),
        operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
        values: z.array(z.string()).optional(),
      }),
    )
    .optional(),
});

const peer = z.strictObject({
  ipBlock: z
    .strictObject({ cidr, except: z.array(cidr).optional() })
    .optional(),
  namespaceSelector: selector.optional(),
  podSelector: selector.optional(),
});

/** Strict, because to Kubernetes a rule whose `to` is misspelt or empty allows every address. */
const egressRule = z.strictObject({
  to: z.array(peer).min(1).optional(),
  ports: z
    .array(
      z.strictObject({
        protocol: z.enum(['TCP', 'UDP', 'SCTP']).optional(),
        port: z.union([port, z.string()]).optional(),
        endPort: port.optional(),
      }),
    )
    .min(1)
    .optional(),
});

/** The file that `breakglass manifests --egress-profiles` reads. */
export const egressProfilesSchema = z.strictObject({
  /** Namespaces that get the default deny even if no profile names them. */
  namespaces: z.array(kubernetesName).default([]),
  profiles: z
    .array(
      z.strictObject({
        name: noneOf(
          kubernetesName,
          ['none', 'pod'],
          'none and pod already have a meaning',
        ),
        description: z.string().max(500).optional(),
        namespaces: z.array(kubernetesName).min(1),
        egress: z.array(egressRule).min(1),
      }),
    )
    .refine(profiles => {
      const places = profiles.flatMap(profile =>
        profile.namespaces.map(namespace => `${namespace}/${profile.name}`),
      );
      return new Set(places).size === places.length;
    }, 'a namespace is given two profiles of one name')
    .default([]),
});

export type EgressProfiles = z.infer<typeof egressProfilesSchema>;
