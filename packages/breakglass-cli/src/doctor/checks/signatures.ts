import {
  installedName,
  signedByRelease,
} from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';
import { fail, ok, tolerated, unknown, warn, type Finding } from '../finding';
import type { CheckedCluster } from '../CheckedCluster';

const name = installedName('debug-image');
const fix =
  'Verify it as you pin it, with `breakglass manifests --bundle`. With Kyverno, add --kyverno-signer.';

const policySchema = z.object({
  spec: z.object({
    validationActions: z.array(z.string()),
    matchImageReferences: z.array(z.object({ glob: z.string().optional() })),
    validations: z.array(z.object({ expression: z.string() })),
    attestors: z.array(
      z.object({
        cosign: z.object({
          keyless: z.object({
            identities: z.array(z.object({ subject: z.string() })),
          }),
        }),
      }),
    ),
  }),
  status: z
    .object({ conditionStatus: z.object({ ready: z.boolean() }).partial() })
    .partial()
    .optional(),
});

export async function checkSignatures({
  api,
  portal,
}: CheckedCluster): Promise<Finding[]> {
  const policy = await api.find(
    `/apis/policies.kyverno.io/v1/imagevalidatingpolicies/${name}`,
  );
  if (policy) return [judgeKyvernoPolicy(policy, portal.image)];

  const admission = '/apis/admissionregistration.k8s.io/v1';
  const webhooks = [
    ...(await api.list(`${admission}/validatingwebhookconfigurations`)),
    ...(await api.list(`${admission}/mutatingwebhookconfigurations`)),
  ];
  return [
    webhooks.length === 0
      ? warn(
          "No admission webhook checks the debug image's signature. The policies pin its digest.",
          fix,
        )
      : tolerated(
          unknown(
            `Kyverno's ${name} is not installed. Whether another webhook checks the debug image's signature is not known.`,
            fix,
          ),
        ),
  ];
}

export function judgeKyvernoPolicy(policy: unknown, image: string): Finding {
  const { spec, status } = policySchema.safeParse(policy).data ?? {};
  const enforces =
    spec?.validationActions.includes('Deny') &&
    spec.matchImageReferences.some(
      ({ glob }) => glob === `${image.split('@')[0]}@*`,
    ) &&
    spec.validations.some(({ expression }) => expression === signedByRelease);
  const signers = (spec?.attestors ?? []).flatMap(({ cosign }) =>
    cosign.keyless.identities.map(({ subject }) => subject),
  );
  if (!enforces || signers.length === 0) {
    return fail(
      `Kyverno's ${name} does not enforce a signature on the debug image.`,
      'Render the manifests again with --kyverno-signer, and apply them.',
    );
  }
  return status?.conditionStatus?.ready
    ? ok(
        `Kyverno reports ${name} ready. It asks for a signature by ${signers.join(', ')}.`,
      )
    : tolerated(
        unknown(
          `Kyverno does not report ${name} ready.`,
          `See why: kubectl describe imagevalidatingpolicy ${name}`,
        ),
      );
}
