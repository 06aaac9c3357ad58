import { parseEntityRef, stringifyEntityRef } from '@backstage/catalog-model';
import {
  ConfigReader,
  readDurationFromConfig,
  type Config,
} from '@backstage/config';
import { durationToMilliseconds } from '@backstage/types';
import {
  approvalLevels,
  forbiddableTerms,
  maxTerminalSide,
  messageOf,
  mostSessionsPerPerson,
} from '@tower/plugin-breakglass-common/internal';
import {
  defaultLabelKeys,
  defaultShellLimits,
  jwtPrefixSchema,
  labelKeySchema,
  pinnedImageSchema,
  providerSchema,
  readAnchorKey,
  readLogKey,
  storeDefaults,
  type LabelKeys,
} from '@tower/plugin-breakglass-node/internal';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { hours, minutes, seconds } from './clock';

export const settingsKey = 'glidepath.breakglass';

const KiB = 1024;
const MiB = 1024 * KiB;
const text = z.string().min(1);
const address = z
  .url({
    protocol: /^https?$/,
    error: 'must be an http or https address',
  })
  // Fetch refuses an address with a password in it, and quotes the address when it does.
  .refine(
    url => !/^\w+:\/\/[^/]*@/.test(url),
    'must not hold a user or a password',
  );

export const secureAddress = address.regex(
  /^(https:|http:\/\/localhost[:/])/,
  'must be an https address',
);

/** A step that may throw, as a schema whose issue is the error's message. */
function attempt<In, Out>(read: (value: In) => Out) {
  return (value: In, context: z.RefinementCtx): Out => {
    try {
      return read(value);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  };
}

const group = text.transform(
  attempt(ref =>
    stringifyEntityRef(parseEntityRef(ref, { defaultKind: 'group' })),
  ),
);
const groups = z.array(group);

const duration = z
  .union(
    [z.string(), z.record(z.string(), z.number())],
    'must be a duration, such as 30s or { minutes: 5 }',
  )
  .transform(
    attempt(value =>
      durationToMilliseconds(
        readDurationFromConfig(new ConfigReader({ value }), { key: 'value' }),
      ),
    ),
  );

const clock = (longest: number) =>
  duration
    .pipe(
      z
        .number()
        .min(1 * seconds, 'must be at least a second')
        .max(
          longest,
          `can only be shortened from its default of ${longest / seconds} seconds`,
        ),
    )
    .default(longest);

const limit = (usual: number) => z.coerce.number().int().min(1).default(usual);

/** Within what the supervisor takes. */
const shellLimit = (
  name: keyof typeof defaultShellLimits,
  least: number,
  most = 2 ** 40,
) =>
  z.coerce
    .number()
    .int()
    .min(least, `must be at least ${least}`)
    .max(most, `must be at most ${most}`)
    .default(defaultShellLimits[name]);

/** `breakglass manifests` reads it, and checks it. */
const forTheCommandLine = z.unknown().optional();

const credential = z
  .strictObject({
    token: text.optional(),
    tokenFile: text.optional(),
    kubeconfig: text.optional(),
    context: text.optional(),
    sharedWithKubernetesPlugin: z.boolean().default(false),
    approval: z.enum(approvalLevels).default('portal'),
    jwtPrefix: jwtPrefixSchema.optional(),
    manifests: forTheCommandLine,
    outgoing: z
      .strictObject({
        image: pinnedImageSchema,
        policies: z
          .string()
          .regex(
            /^[0-9a-f]{64}$/,
            "must be the fingerprint in the portal's log",
          )
          .optional(),
      })
      .optional(),
  })
  .refine(
    ({ token, tokenFile, kubeconfig }) =>
      [token, tokenFile, kubeconfig].filter(Boolean).length === 1,
    'needs exactly one of token, tokenFile and kubeconfig',
  );

const recordings = (env: NodeJS.ProcessEnv) =>
  z
    .strictObject({
      endpoint: address.optional(),
      bucket: text.default(storeDefaults.bucket),
      legacyBucket: text.default('tower-breakglass'),
      retentionDays: limit(365),
      region: text.default(storeDefaults.region),
      accessKey: text.optional(),
      secretKey: text.optional(),
      awsCredentialChain: z.boolean().default(false),
    })
    .transform(
      attempt(({ accessKey, secretKey, awsCredentialChain, ...store }) => {
        if (awsCredentialChain) return { ...store, credentials: undefined };
        const accessKeyId = accessKey ?? env.TOWER_BREAKGLASS_MINIO_ACCESS_KEY;
        const secretAccessKey =
          secretKey ?? env.TOWER_BREAKGLASS_MINIO_SECRET_KEY;
        if (!accessKeyId || !secretAccessKey) {
          throw new Error(
            'needs TOWER_BREAKGLASS_MINIO_ACCESS_KEY and TOWER_BREAKGLASS_MINIO_SECRET_KEY, or accessKey and secretKey, or awsCredentialChain',
          );
        }
        return { ...store, credentials: { accessKeyId, secretAccessKey } };
      }),
    );

const anchor = (env: NodeJS.ProcessEnv) =>
  z
    .strictObject({
      key: text.transform(attempt(readAnchorKey)).optional(),
      keyFile: text
        .transform(attempt(file => readAnchorKey(readFileSync(file, 'utf8'))))
        .optional(),
      rekorUrl: address.transform(url => url.replace(/\/+$/, '')).optional(),
      rekorPublicKey: text.transform(attempt(readLogKey)).optional(),
    })
    .refine(
      ({ key, keyFile }) => !key || !keyFile,
      'takes key or keyFile, not both',
    )
    .prefault({})
    .transform(({ keyFile, ...given }) => ({
      ...given,
      key: given.key ?? keyFile,
    }))
    .transform(
      attempt(given => {
        const pasted = env.TOWER_BREAKGLASS_ANCHOR_KEY;
        try {
          return given.key || !pasted
            ? given
            : { ...given, key: readAnchorKey(pasted) };
        } catch (error) {
          throw new Error(`TOWER_BREAKGLASS_ANCHOR_KEY ${messageOf(error)}`);
        }
      }),
    );

const signingSecret = z.string().min(16, 'must be at least 16 characters');

const webhook = z
  .strictObject({
    url: address,
    secret: signingSecret.optional(),
    format: z.enum(['json', 'slack']).default('json'),
  })
  .refine(
    ({ secret, format }) => secret || format === 'slack',
    'needs a secret to sign with',
  );

export type Webhook = z.infer<typeof webhook>;

const groupWebhooks = z
  .array(webhook.safeExtend({ group }))
  .refine(
    list => new Set(list.map(each => each.group)).size === list.length,
    'must name each group once',
  )
  .default([]);

const stepUp = z.strictObject({
  ...providerSchema.shape,
  pageUrl: secureAddress,
  metadataUrl: secureAddress.optional(),
  catalogField: z
    .string()
    .regex(
      /^(email|name|.+\/.+)$/,
      "must be email, name or an annotation's key",
    )
    .default('email'),
});
export type StepUp = z.infer<typeof stepUp>;

const termSwitches = z.partialRecord(z.enum(forbiddableTerms), z.boolean());

const allowedTerms = z
  .strictObject({
    ground: termSwitches.default({}),
    flight: termSwitches.default({}),
    namespaces: z
      .record(
        z.string().regex(/^(.+\/)?[a-z0-9]([-a-z0-9]*[a-z0-9])?$/),
        termSwitches,
      )
      .default({}),
  })
  .prefault({});
export type AllowedTerms = z.infer<typeof allowedTerms>;

const settingsSchema = (env: NodeJS.ProcessEnv) =>
  z.strictObject({
    image: pinnedImageSchema,
    groundClusters: z.array(text).default([]),
    adminGroups: groups.default(['group:default/admins']),
    responderGroups: groups.default([]),
    auditorGroups: groups.default([]),
    glassGroups: groups.default([]),
    ownership: z.enum(['direct', 'nested']).default('direct'),
    clusters: z.record(text, credential),
    manifests: forTheCommandLine,
    copyLabels: z.array(labelKeySchema).default([]),
    allowedTerms,
    recordings: recordings(env).optional(),
    anchor: anchor(env),
    argocd: z
      .strictObject({
        baseUrl: address,
        token: z
          .string()
          .trim()
          .regex(/^[!-~]+$/, 'must be one word'),
      })
      .optional(),
    stepUp: stepUp.optional(),
    webhook: webhook.optional(),
    groupWebhooks,
    auditWebhook: z
      .strictObject({ url: address, secret: signingSecret })
      .optional(),
    labels: z
      .partialRecord(z.enum(Object.keys(defaultLabelKeys)), text)
      .default({})
      .transform((keys): LabelKeys => ({ ...defaultLabelKeys, ...keys })),
    clocks: z
      .strictObject({
        request: clock(30 * minutes),
        approval: clock(10 * minutes),
        start: clock(5 * minutes),
        session: clock(60 * minutes),
        grantMargin: clock(15 * minutes),
        idle: clock(10 * minutes),
        disconnect: clock(2 * minutes),
        takeover: clock(15 * seconds),
        ticket: clock(30 * seconds),
        ping: clock(15 * seconds),
        drift: clock(60 * seconds),
        reviewReminder: clock(24 * hours),
        reviewEscalation: clock(72 * hours),
        auditHead: clock(10 * minutes),
      })
      .prefault({}),
    limits: z
      .strictObject({
        bodyBytes: limit(32 * KiB),
        frameBytes: limit(64 * KiB),
        terminalSize: limit(1000).pipe(
          z.number().max(maxTerminalSide, `must be at most ${maxTerminalSide}`),
        ),
        inputBytesPerSecond: limit(1 * MiB),
        recordingBytes: limit(256 * MiB).pipe(
          z
            .number()
            .max(
              4096 * MiB,
              'must be at most 4 GiB: S3 takes 5 GB in one request',
            ),
        ),
        activityEvents: shellLimit('activityEvents', 1),
        activityEventBytes: shellLimit('activityEventBytes', 2 * KiB, 15 * KiB),
        scratchBytes: shellLimit('scratchBytes', 1 * KiB),
        liveScratchBytes: shellLimit('liveScratchBytes', 1 * KiB),
        liveMemoryBytes: shellLimit('liveMemoryBytes', 16 * MiB),
        processes: shellLimit('processes', 8, 4096),
        connections: shellLimit('connections', 1, 4096),
        downloadBytes: shellLimit('downloadBytes', 1),
        downloadFiles: shellLimit('downloadFiles', 1, 1000),
        runOutputBytes: limit(1 * MiB),
        logBytes: limit(1 * MiB),
        indexBytes: limit(16 * MiB),
        cicdBytes: limit(1 * MiB),
        sessionsPerPerson: limit(1).pipe(
          z
            .number()
            .max(
              mostSessionsPerPerson,
              `must be at most ${mostSessionsPerPerson}`,
            ),
        ),
        requestsPerMinute: limit(60),
        callsPerMinute: limit(600),
        pageSize: limit(200),
      })
      .prefault({}),
  });

export type Settings = z.infer<ReturnType<typeof settingsSchema>>;
export type Clocks = Settings['clocks'];
export type Limits = Settings['limits'];

export function readSettings(config: Config, env: NodeJS.ProcessEnv): Settings {
  const result = settingsSchema(env).safeParse(
    config.getOptional(settingsKey) ?? {},
  );
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `${[settingsKey, ...path].join('.')}: ${message}`,
  );
  throw new Error(`Invalid configuration. ${problems.join('; ')}`);
}
