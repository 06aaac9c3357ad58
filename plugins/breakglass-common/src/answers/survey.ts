import { z } from 'zod';
import { tierDecisionSchema } from './fields';

const surveyedNamespaceSchema = z.object({
  cluster: z.string(),
  namespace: z.string(),
  uid: z.string(),
  isTarget: z.boolean().describe('Whether it offers sessions as it is'),
  patch: z
    .object({
      labels: z.record(z.string(), z.string()),
      annotations: z.record(z.string(), z.string()),
    })
    .optional()
    .describe(
      "What would make it a target, by the catalog's Kubernetes annotations. It replaces no value. The fields below hold with it applied",
    ),
  components: z.array(z.string()),
  environment: z.string().optional(),
  tier: tierDecisionSchema.shape.tier
    .optional()
    .describe('By its labels. A `cicd.yaml` may raise it'),
  approvers: z
    .object({ owners: z.int(), admins: z.int() })
    .optional()
    .describe('For the component with the fewest owners'),
  problems: z.array(z.string()),
});
export type SurveyedNamespace = z.infer<typeof surveyedNamespaceSchema>;

/** The answer of `GET /survey`. */
export const surveySchema = z.object({
  namespaces: z.array(surveyedNamespaceSchema),
  unreachable: z.array(z.object({ cluster: z.string(), message: z.string() })),
});
export type Survey = z.infer<typeof surveySchema>;
