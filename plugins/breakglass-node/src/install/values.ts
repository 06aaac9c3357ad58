// All that decides a cluster's manifests. The portal's configuration, the command's flags and the chart's values all say this.
import { approvalLevels } from '@tower/plugin-breakglass-common/internal';
import { z } from 'zod';
import { identityOf, usernameOf, type Identity } from '../identity';
import { pinnedImageSchema } from '../image';
import { defaultLabelKeys } from '../labelKeys';
import { egressProfilesSchema } from './egressProfiles';
import type { RenderOptions } from './files';
import {
  accountSchema,
  jwtPrefixSchema,
  kubernetesName,
  labelKeySchema,
  nameSchema,
  noneOf,
} from './names';
import {
  defaultNoExecOptions,
  groupsOfEveryone,
  type NoExecOptions,
} from './policies/noExec';

const groups = z.array(nameSchema).default([]);
const namespaces = z.array(kubernetesName).default([]);

/** The `manifests` setting, which the backend does not read. */
export const manifestOptionsSchema = z.strictObject({
  serviceAccount: accountSchema
    .optional()
    .describe("Break-glass's identity, as NAMESPACE/NAME."),
  user: nameSchema
    .optional()
    .describe("Break-glass's identity, where it is a user."),
  operatorGroups: z
    .array(
      noneOf(
        nameSchema,
        groupsOfEveryone,
        'would exempt everybody; for a gradual rollout use --warn-only',
      ),
    )
    .default(defaultNoExecOptions.operatorGroups)
    .describe('The groups that may still exec on Flight.'),
  execServiceAccounts: z
    .array(
      z.union([accountSchema, z.literal('*')], 'must be NAMESPACE/NAME, or *'),
    )
    .default(defaultNoExecOptions.serviceAccounts)
    .describe(
      'The service accounts that may still exec on Flight, as NAMESPACE/NAME, or * for all.',
    ),
  warnOnly: z
    .boolean()
    .default(false)
    .describe('Whether no-exec warns instead of refusing.'),
  refuseIn: namespaces.describe(
    'With warnOnly, the namespaces in which no-exec refuses all the same.',
  ),
  warnIn: namespaces.describe(
    'Without warnOnly, the namespaces in which no-exec only warns.',
  ),
  egressProfiles: egressProfilesSchema
    .default({ namespaces: [], profiles: [] })
    .describe('NetworkPolicies for copies.'),
  owners: z
    .record(kubernetesName, z.array(nameSchema).min(1))
    .default({})
    .describe(
      "For the cluster level, the identity provider's groups that may request and approve, by namespace.",
    ),
  responders: groups.describe(
    'For the cluster level, the groups that may request anywhere.',
  ),
  glassGroups: groups.describe(
    'For the cluster level, the groups that may break the glass where they are owners.',
  ),
  admins: groups.describe(
    'For the cluster level, the groups that may do all of that anywhere.',
  ),
  reaperApiServer: z
    .string()
    .regex(/^https:\/\/[^\s/]\S*$/, 'must be an https address')
    .refine(url => URL.canParse(url), 'must be an https address')
    .optional()
    .describe(
      'Where pods reach the API server, if not at the kubernetes Service.',
    ),
  kyvernoCleanup: z
    .boolean()
    .default(false)
    .describe(
      "Whether Kyverno's cleanup controller may delete expired grants and copies too.",
    ),
  kyvernoSigner: z
    .string()
    .regex(
      /^https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/\.github\/workflows\/[\w.-]+@refs\/[\w./-]+$/,
      'must be a workflow at a ref, such as https://github.com/OWNER/REPO/.github/workflows/release.yml@refs/heads/main',
    )
    .optional()
    .describe(
      'The GitHub workflow whose signature Kyverno requires on the debug image.',
    ),
});

export const valuesSchema = z.strictObject({
  image: pinnedImageSchema.describe('The debug image, as NAME@sha256:DIGEST.'),
  ground: z
    .boolean()
    .default(false)
    .describe("Whether the cluster is in the portal's groundClusters."),
  approval: z
    .enum(approvalLevels)
    .default('portal')
    .describe("The cluster's approval level in the portal's configuration."),
  labels: z
    .partialRecord(z.enum(Object.keys(defaultLabelKeys)), labelKeySchema)
    .default({ ...defaultLabelKeys })
    .describe("The label keys, as in the portal's labels setting."),
  jwtPrefix: jwtPrefixSchema
    .optional()
    .describe("The cluster's jwtPrefix in the portal's configuration."),
  ...manifestOptionsSchema.shape,
});

export type ManifestOptions = z.infer<typeof manifestOptionsSchema>;
export type Values = z.infer<typeof valuesSchema>;

/** What no one value's schema can refuse. The chart says the same. */
export const valueFaults = {
  identity:
    "name break-glass's identity with exactly one of serviceAccount and user (--service-account or --user)",
  warnIn:
    'warnIn (--warn-in) lists exceptions to refusing, so it cannot go with warnOnly (--warn-only)',
  refuseIn:
    'refuseIn (--refuse-in) lists exceptions to warning, so it needs warnOnly (--warn-only)',
};

function accountOf(text: string): Identity {
  const [namespace, name] = text.split('/');
  return { kind: 'ServiceAccount', namespace, name };
}

/** Undefined unless the options name exactly one. */
export function identityIn({
  serviceAccount,
  user,
}: Partial<ManifestOptions>): Identity | undefined {
  if (!serviceAccount === !user) return undefined;
  return user ? identityOf(user) : accountOf(serviceAccount!);
}

export function noExecOptionsOf(options: ManifestOptions): NoExecOptions {
  const { operatorGroups, warnOnly, warnIn, refuseIn } = options;
  if (warnOnly && warnIn.length > 0) throw new Error(valueFaults.warnIn);
  if (!warnOnly && refuseIn.length > 0) throw new Error(valueFaults.refuseIn);
  return {
    operatorGroups,
    serviceAccounts: options.execServiceAccounts.map(each =>
      each === '*' ? each : usernameOf(accountOf(each)),
    ),
    warnOnly,
    exceptions: warnOnly ? refuseIn : warnIn,
  };
}

export function renderOptionsOf(values: Values): RenderOptions {
  const { owners, responders, admins } = values;
  const identity = identityIn(values);
  if (!identity) throw new Error(valueFaults.identity);
  return {
    identity,
    image: values.image,
    groundCluster: values.ground,
    approval: values.approval,
    keys: { ...defaultLabelKeys, ...values.labels },
    jwtPrefix: values.jwtPrefix,
    noExec: noExecOptionsOf(values),
    egress: values.egressProfiles,
    signers: { owners, responders, glass: values.glassGroups, admins },
    reaperApiServer: values.reaperApiServer?.replace(/\/+$/, ''),
    kyvernoCleanup: values.kyvernoCleanup,
    kyvernoSigner: values.kyvernoSigner,
  };
}
