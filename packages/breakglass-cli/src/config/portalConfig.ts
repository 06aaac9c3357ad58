import type { Config } from '@backstage/config';
import { ConfigSources } from '@backstage/config-loader';
import {
  approvalLevels,
  messageOf,
  type ApprovalLevel,
} from '@tower/plugin-breakglass-common/internal';
import {
  defaultLabelKeys,
  jwtPrefixSchema,
  manifestOptionsSchema,
  pinnedImageSchema,
  providerSchema,
  storeDefaults,
  type LabelKeys,
  type ManifestOptions,
  type Provider,
  type Values,
} from '@tower/plugin-breakglass-node/internal';
import { z } from 'zod';

const text = z.string().min(1);

const credentialSchema = z
  .object({ token: text, tokenFile: text, kubeconfig: text, context: text })
  .partial();

const storeSchema = z.object({
  endpoint: z.url({ protocol: /^https?$/ }).optional(),
  bucket: text.default(storeDefaults.bucket),
  region: text.default(storeDefaults.region),
  accessKey: text.optional(),
  secretKey: text.optional(),
  awsCredentialChain: z.boolean().default(false),
});

const anchorSchema = z
  .object({
    rekorUrl: z.url({ protocol: /^https?$/ }),
    key: text,
    keyFile: text,
    rekorPublicKey: text,
  })
  .partial();

const entrySchema = z.object({
  name: text,
  url: text.optional(),
  caData: text.optional(),
  caFile: text.optional(),
  skipTLSVerify: z.boolean().default(false),
  authProvider: text.optional(),
  serviceAccountToken: text.optional(),
  authMetadata: z.record(z.string(), z.unknown()).default({}),
});

/** Checked once the cluster's own are laid over those that all share. */
const someOptions = z.record(z.string(), z.unknown()).optional();

/** Laxer than the backend's, because an operator's machine may lack the portal's secrets. */
const configSchema = z.object({
  glidepath: z.object({
    breakglass: z.object({
      image: z
        .string('is missing; give it there or with --image')
        .pipe(pinnedImageSchema),
      clusters: z
        .record(
          text,
          credentialSchema.extend({
            approval: z.enum(approvalLevels).default('portal'),
            sharedWithKubernetesPlugin: z.boolean().default(false),
            jwtPrefix: jwtPrefixSchema.optional(),
            manifests: someOptions,
          }),
        )
        .refine(
          clusters => Object.keys(clusters).length > 0,
          'names no cluster',
        ),
      manifests: someOptions,
      groundClusters: z.array(text).default([]),
      labels: z
        .partialRecord(z.enum(Object.keys(defaultLabelKeys)), text)
        .default({})
        .transform((keys): LabelKeys => ({ ...defaultLabelKeys, ...keys })),
      recordings: storeSchema.optional(),
      anchor: anchorSchema.default({}),
      stepUp: providerSchema
        .partial({ factor: true })
        .extend({ issuer: text })
        .optional(),
    }),
  }),
  kubernetes: z.object({
    clusterLocatorMethods: z
      .array(
        z.object({ type: text, clusters: z.array(z.unknown()).default([]) }),
      )
      .default([]),
  }),
});

export type Credential = z.infer<typeof credentialSchema>;
export type StoreSettings = z.infer<typeof storeSchema>;
export type AnchorSettings = z.infer<typeof anchorSchema>;
/** A cluster as the Kubernetes plugin's `config` locator has it. */
export type LocatorEntry = z.infer<typeof entrySchema>;

export interface PortalCluster {
  name: string;
  ground: boolean;
  approval: ApprovalLevel;
  jwtPrefix?: string;
  /** Absent where the configuration has none, so that only flags can have chosen them. */
  manifests?: ManifestOptions;
  credential: Credential;
  entry?: LocatorEntry;
  /** Those of other names. */
  otherEntries: LocatorEntry[];
  /** The Kubernetes plugin also finds clusters somewhere that the configuration does not show. */
  otherLocators: boolean;
  sharedWithKubernetesPlugin: boolean;
  /** Backstage asks no policy, so every user may use the Kubernetes plugin's proxy. */
  permissionsOff: boolean;
}

export interface PortalConfig {
  image: string;
  keys: LabelKeys;
  clusters: PortalCluster[];
  store?: StoreSettings;
  anchor: AnchorSettings;
  stepUp?: Omit<Provider, 'factor'> & Partial<Provider>;
  /** Backstage gives tokens to command lines and MCP clients. */
  signsClientsIn: boolean;
}

/** Reads the files as the backend would. With none, that is app-config.yaml in the working directory. */
export async function loadConfig(files: string[]): Promise<Config> {
  const config = await ConfigSources.toConfig(
    ConfigSources.default({
      argv: files.flatMap(file => ['--config', file]),
      rootDir: process.cwd(),
      watch: false,
    }),
  ).catch(error => {
    // A YAML error goes on to quote the file, which may hold a secret. An empty file gets the library's own puzzling words.
    const [why] = messageOf(error).split('\n');
    throw new Error(
      `cannot read ${files.join(', ') || 'app-config.yaml'}: ${why.includes('mock-config') ? 'there is no setting in it' : why.replace(/:$/, '')}`,
    );
  });
  config.close();
  return config;
}

export async function loadPortalConfig(
  files: string[],
  image?: string,
): Promise<PortalConfig> {
  return portalConfigOf(await loadConfig(files), image);
}

/** With one cluster, its name can be left out. */
export function clusterNamed(
  { clusters }: PortalConfig,
  name?: string,
): PortalCluster {
  const found = clusters.filter(each => each.name === (name ?? each.name));
  if (found.length === 1) return found[0];
  const problem =
    name === undefined
      ? 'choose a cluster with --cluster'
      : `the portal has no cluster ${name}`;
  throw new Error(
    `${problem}. It has: ${clusters.map(each => each.name).join(', ')}`,
  );
}

export function valuesOf(portal: PortalConfig, cluster: PortalCluster): Values {
  return {
    image: portal.image,
    ground: cluster.ground,
    approval: cluster.approval,
    labels: { ...portal.keys },
    jwtPrefix: cluster.jwtPrefix,
    ...(cluster.manifests ?? manifestOptionsSchema.parse({})),
  };
}

/** What an option takes with it when it is replaced. */
const tiedTo = new Map([
  ['serviceAccount', ['user']],
  ['user', ['serviceAccount']],
  ['warnOnly', ['warnIn', 'refuseIn']],
]);

/** Each later option replaces the earlier one whole. */
export function overlay<T extends object>(earlier: T, later: Partial<T>): T {
  const replaced = Object.keys(later).flatMap(key => tiedTo.get(key) ?? []);
  const kept = Object.entries(earlier).filter(
    ([key]) => !replaced.includes(key),
  );
  return { ...Object.fromEntries(kept), ...later } as T;
}

export function portalConfigOf(config: Config, image?: string): PortalConfig {
  const { glidepath, kubernetes } = parse(configSchema, [], {
    glidepath: {
      breakglass: {
        ...config.getOptional<object>('glidepath.breakglass'),
        ...(image && { image }),
      },
    },
    kubernetes: config.getOptional('kubernetes') ?? {},
  });
  const settings = glidepath.breakglass;
  const locators = kubernetes.clusterLocatorMethods;
  const entries = locators
    .filter(({ type }) => type === 'config')
    .flatMap(({ clusters }) =>
      parse(
        z.array(entrySchema),
        ['kubernetes.clusterLocatorMethods[].clusters'],
        clusters,
      ),
    );
  return {
    image: settings.image,
    keys: settings.labels,
    store: settings.recordings,
    anchor: settings.anchor,
    stepUp: settings.stepUp,
    signsClientsIn: [
      'clientIdMetadataDocuments',
      'experimentalClientIdMetadataDocuments',
      'experimentalDynamicClientRegistration',
    ].some(way => config.getOptionalBoolean(`auth.${way}.enabled`)),
    clusters: Object.entries(settings.clusters).map(
      ([
        name,
        {
          approval,
          sharedWithKubernetesPlugin,
          jwtPrefix,
          manifests,
          ...credential
        },
      ]) => ({
        name,
        approval,
        jwtPrefix,
        manifests:
          (settings.manifests || manifests) &&
          parse(
            manifestOptionsSchema,
            [`for cluster ${name}, manifests`],
            overlay(settings.manifests ?? {}, manifests ?? {}),
          ),
        sharedWithKubernetesPlugin,
        permissionsOff: !config.getOptionalBoolean('permission.enabled'),
        credential,
        ground: settings.groundClusters.includes(name),
        entry: entries.find(entry => entry.name === name),
        otherEntries: entries.filter(entry => entry.name !== name),
        otherLocators: locators.some(({ type }) => type !== 'config'),
      }),
    ),
  };
}

function parse<T>(schema: z.ZodType<T>, at: string[], value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `${[...at, ...path].join('.')}: ${message}`,
  );
  throw new Error(
    `cannot use the portal's configuration. ${problems.join('; ')}. A value whose \${VARIABLE} is not set counts as missing.`,
  );
}
