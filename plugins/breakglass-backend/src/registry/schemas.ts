// The registry takes zod 3, which it hands to each of these. They describe; the API's own schemas then decide.
import {
  modes,
  runRequestSchema,
  sessionRequestSchema,
} from '@tower/plugin-breakglass-common/internal';
import type { z as zod } from 'zod/v3';

type Zod = typeof zod;

const about = (field: keyof typeof sessionRequestSchema.shape) => {
  const schema = sessionRequestSchema.shape[field];
  const inner = 'unwrap' in schema ? schema.unwrap() : schema;
  return schema.description ?? inner.description ?? '';
};

const component = (z: Zod) =>
  z.string().describe('Its name in the catalog, or its entity reference');
const sessionId = (z: Zod) => z.string().uuid();

const session = (z: Zod) =>
  z.object({
    sessionId: sessionId(z),
    state: z.string(),
    status: z.string().describe('What it waits for, or why it is over'),
    link: z.string().describe('Its page, on which a person approves'),
    cluster: z.string(),
    namespace: z.string(),
    pod: z.string(),
    container: z.string(),
    notices: z.array(z.string()),
    endsAt: z.string().optional(),
  });

export const listTargets = {
  input: (z: Zod) => z.object({ component: component(z) }),
  output: (z: Zod) =>
    z.object({
      environments: z.array(
        z.object({
          environment: z.string(),
          cluster: z.string(),
          namespace: z.string(),
          tier: z.string(),
          needsApproval: z.boolean(),
          forbiddenTerms: z.array(z.string()),
          refusal: z.object({ message: z.string() }).optional(),
          pods: z.array(
            z.object({
              name: z.string(),
              status: z.string(),
              restarts: z.number(),
              containers: z.array(z.object({ name: z.string() })),
            }),
          ),
        }),
      ),
      unreachable: z.array(
        z.object({ cluster: z.string(), message: z.string() }),
      ),
    }),
};

export const requestSession = {
  input: (z: Zod) =>
    z
      .object({
        component: component(z),
        environment: z.string().describe('Its name, or its namespace'),
        reason: z.string().describe('Why. The approver and auditors read it'),
        incidentUrl: z.string().optional(),
        cluster: z.string().optional(),
        pod: z
          .string()
          .optional()
          .describe('A pod or a workload. By default, a ready pod'),
        container: z.string().optional(),
        mode: z
          .enum(modes)
          .optional()
          .describe(
            'By default a copy of the pod, which gets no traffic. Live is the running pod',
          ),
        hold: z.boolean().optional().describe(about('hold')),
        restart: z.boolean().optional().describe(about('restart')),
        processAccess: z.boolean().optional().describe(about('processAccess')),
        processControl: z
          .boolean()
          .optional()
          .describe(about('processControl')),
        volumeAccess: z
          .boolean()
          .optional()
          .describe("Read the app's volumes and Secrets, under /mnt/app"),
        runAs: z.string().optional().describe(about('runAs')),
        network: z.string().optional().describe(about('network')),
        destinations: z
          .array(z.string())
          .optional()
          .describe(about('destinations')),
        replaces: sessionId(z).optional().describe(about('replaces')),
        minutes: z
          .union([z.literal(15), z.literal(30), z.literal(60)])
          .optional(),
      })
      .strict(),
  output: session,
};

export const getSession = {
  input: (z: Zod) =>
    z.object({
      sessionId: sessionId(z),
      // An MCP client gives up after a minute.
      waitSeconds: z.number().int().min(0).max(50).optional(),
    }),
  output: session,
};

export const runCommand = {
  input: (z: Zod) =>
    z.object({
      sessionId: sessionId(z),
      argv: z
        .array(z.string())
        .describe(
          `${runRequestSchema.shape.argv.description}, so for a pipe use ["sh", "-c", "…"]`,
        ),
      stdin: z.string().optional(),
      timeoutSeconds: z.number().int().optional().describe('By default 30'),
    }),
  output: (z: Zod) =>
    z.object({
      exitCode: z.number().optional(),
      stopped: z.string().optional().describe('Why it was killed'),
      stdout: z.string(),
      stderr: z.string(),
    }),
};

export const endSession = {
  input: (z: Zod) => z.object({ sessionId: sessionId(z) }),
  output: session,
};
