// Kubernetes' names. Helm checks these patterns too, and its regular expressions cannot look around.
import { z } from 'zod';

export const kubernetesName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, 'must be a Kubernetes name');

/** As a refinement that the chart's JSON schema has too. */
export function noneOf(schema: z.ZodString, words: string[], message: string) {
  return schema
    .refine(value => !words.includes(value), message)
    .meta({ not: { enum: words } });
}

/** Of a user or a group. */
export const nameSchema = z
  .string()
  .regex(
    /^[^\p{C}\p{Z}]([^\p{C}\p{Zl}\p{Zp}]*[^\p{C}\p{Z}])?$/u,
    'must be a name, with no control character and no space at either end',
  );

export const accountSchema = z
  .string()
  .regex(
    /^[a-z0-9]([-a-z0-9]*[a-z0-9])?\/[a-z0-9]([-a-z0-9.]*[a-z0-9])?$/,
    'must be NAMESPACE/NAME, such as backstage/breakglass',
  );

export const labelKeySchema = z
  .string()
  .regex(
    /^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?\/)?[a-zA-Z0-9]([-\w.]{0,61}[a-zA-Z0-9])?$/,
    'must be a Kubernetes label key',
  );

export const jwtPrefixSchema = z
  .string()
  .regex(/^([a-z0-9][-a-z0-9.]*:)+$/, 'must be a prefix such as aks:jwt:');
