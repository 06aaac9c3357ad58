import { z } from 'zod';
import { forbiddableTerms, termsSchema } from '../request';
import {
  approvalLevelSchema,
  failureSchema,
  tierDecisionSchema,
  timeSchema,
  workloadSchema,
} from './fields';

const containerSchema = z.object({
  name: z.string(),
  image: z.string(),
  running: z.boolean(),
  kind: z
    .enum(['init', 'sidecar'])
    .optional()
    .describe('An init container, or a native sidecar'),
  proxy: z.boolean().optional().describe('A service mesh added it'),
});
export type TargetContainer = z.infer<typeof containerSchema>;

export const targetPodSchema = z.object({
  name: z.string(),
  status: z
    .string()
    .describe(
      'As `kubectl get pods` words it: Running, CrashLoopBackOff, Terminating…',
    ),
  ready: z.boolean(),
  restarts: z.int(),
  lastExit: z
    .object({
      container: z.string(),
      reason: z.string(),
      code: z.int(),
      at: timeSchema.optional(),
    })
    .optional(),
  createdAt: timeSchema.optional(),
  workload: workloadSchema
    .optional()
    .describe(
      'What made the pod, such as its Deployment. It is never the ReplicaSet in between.',
    ),
  containers: z
    .array(containerSchema)
    .describe(
      "The default container comes first, then the other containers, the native sidecars and the init containers, and a service mesh's proxy last.",
    ),
});
export type TargetPod = z.infer<typeof targetPodSchema>;

const egressProfileSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
});
export type EgressProfile = z.infer<typeof egressProfileSchema>;

export const targetEnvironmentSchema = tierDecisionSchema.extend({
  cluster: z.string(),
  namespace: z.string(),
  environment: z.string(),
  tierFix: z
    .string()
    .optional()
    .describe(
      'For admins, when `tierEnforcedBy` is `portal`: the command that makes the cluster enforce it too',
    ),
  needsApproval: z
    .boolean()
    .describe('Whether a request by the caller would wait for a second person'),
  approval: approvalLevelSchema
    .optional()
    .describe('The proof that a Flight approval needs here'),
  approvers: z
    .object({ owners: z.int(), admins: z.int() })
    .optional()
    .describe(
      'Where approval is needed: how many people other than the caller could give it',
    ),
  refusal: failureSchema
    .optional()
    .describe('Why the caller cannot ask for a session here'),
  forbiddenTerms: z
    .array(z.enum(forbiddableTerms))
    .describe("What the portal's configuration does not allow here"),
  egressProfiles: z.array(egressProfileSchema),
  pods: z.array(targetPodSchema),
});
export type TargetEnvironment = z.infer<typeof targetEnvironmentSchema>;

/** The answer of `GET /targets`. */
export const targetsSchema = z.object({
  environments: z.array(targetEnvironmentSchema),
  unreachable: z
    .array(z.object({ cluster: z.string(), message: z.string() }))
    .describe(
      'Clusters that did not answer, whose environments are therefore missing',
    ),
  labelCommand: z
    .string()
    .describe('The command that gives this component a namespace'),
  sessionsPerPerson: z
    .int()
    .describe('How many sessions one person may run at once'),
  glass: z
    .object({
      webhook: z.boolean(),
      overrulesHooks: z
        .boolean()
        .describe('True for an admin, whose glass no request hook stops'),
    })
    .optional()
    .describe(
      'Present if the caller may break the glass. Every user is notified of that, and the webhook too if there is one',
    ),
});
export type Targets = z.infer<typeof targetsSchema>;

/** The answer of `POST /preview`: what a request with these choices would get. */
export const previewSchema = z.object({
  terms: termsSchema.describe(
    'As they would be granted: a pod that shares its processes turns process access on, and `runAs` is filled in where it is known',
  ),
  sensitive: z.boolean(),
  notices: z
    .array(z.string())
    .describe(
      'What is special about this pod: what a copy will lack, what may be unreadable',
    ),
  whyHeldCopy: z
    .string()
    .optional()
    .describe(
      'Present if a held copy would do what these choices may not. It is one of the notices, or the refusal',
    ),
  refusal: failureSchema
    .optional()
    .describe('Why the request would be refused'),
});
export type Preview = z.infer<typeof previewSchema>;
