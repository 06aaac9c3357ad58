import type { V1ClusterRole } from '@kubernetes/client-node';
import { rbacGroup } from '../identity';
import {
  installedMetadata,
  type Installation,
  type Manifest,
} from './installation';
import { allOf } from './policies/cel';
import { calledBy, requestsTo } from './policies/policy';
import { may } from './roles';

/** Lets Kyverno's cleanup controller act on the expiry label of grants, copies and attestations. */
export function renderKyvernoCleanup(): Manifest & V1ClusterRole {
  const metadata = installedMetadata('kyverno-cleanup', 'rights');
  const verbs = ['get', 'list', 'watch', 'delete'];
  return {
    apiVersion: `${rbacGroup}/v1`,
    kind: 'ClusterRole',
    metadata: {
      ...metadata,
      labels: {
        ...metadata.labels,
        'rbac.kyverno.io/aggregate-to-cleanup-controller': 'true',
      },
    },
    rules: [
      may(verbs, ['pods']),
      may(verbs, ['rolebindings', 'roles'], rbacGroup),
    ],
  };
}

/** Kyverno's CEL. Its `images` holds those that match the policy; if it found none, the request is refused. */
const images =
  'images.containers + images.initContainers + images.ephemeralContainers';
export const signedByRelease = allOf(
  `size(${images}) > 0`,
  `(${images}).all(image, verifyImageSignatures(image, [attestors.release]) > 0)`,
);

/**
 * Requires the debug image's keyless signature from `signer`, a GitHub workflow, in the portal's requests alone.
 * It needs Kyverno 1.19: earlier ones do not hold an ephemeral container to this kind of policy.
 */
export function renderKyvernoDebugImage(
  { identity, image }: Installation,
  signer: string,
): Manifest & { spec: object } {
  const issuer = 'https://token.actions.githubusercontent.com';
  return {
    apiVersion: 'policies.kyverno.io/v1',
    kind: 'ImageValidatingPolicy',
    metadata: installedMetadata('debug-image', 'policies'),
    spec: {
      failurePolicy: 'Fail',
      validationActions: ['Deny'],
      webhookConfiguration: { timeoutSeconds: 30 },
      // A background scan has no caller to match.
      evaluation: { background: { enabled: false } },
      matchConstraints: {
        resourceRules: [
          requestsTo(['pods'], ['CREATE']),
          requestsTo(['pods/ephemeralcontainers'], ['UPDATE']),
        ],
      },
      // Kyverno gives these to the API server, which then does not even ask it about anybody else's pods.
      matchConditions: [calledBy(identity)],
      matchImageReferences: [{ glob: `${image.split('@')[0]}@*` }],
      validationConfigurations: { mutateDigest: false },
      attestors: [
        {
          name: 'release',
          cosign: {
            keyless: { identities: [{ issuer, subject: signer }] },
            ctlog: { url: 'https://rekor.sigstore.dev' },
          },
        },
      ],
      validations: [
        {
          message: 'the debug image must be signed by the release workflow',
          expression: signedByRelease,
        },
      ],
    },
  };
}
