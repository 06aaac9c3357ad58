import {
  nameSchema,
  renderManifests,
  renderOptionsOf,
  toYaml,
  valuesSchema,
  type Values,
} from '@tower/plugin-breakglass-node/internal';
import { Command, Option } from 'commander';
import { eachParsedBy, parsedBy } from '../arguments';
import {
  clusterNamed,
  loadPortalConfig,
  overlay,
  valuesOf,
  type PortalConfig,
} from '../config/portalConfig';
import {
  verifyImage,
  withSignatureOptions,
  type SignatureFlags,
} from '../signature/verifyImage';
import {
  withAuthenticationOptions,
  writeAuthentication,
  type AuthenticationFlags,
} from './authentication';
import { writeDirectory } from './directory';
import { givenValues, withValueOptions, type ValueFlags } from './valueOptions';

type Flags = ValueFlags &
  SignatureFlags &
  AuthenticationFlags & {
    config?: string[];
    cluster?: string;
    out?: string;
    helmValues?: boolean;
  };

export function manifestsCommand(): Command {
  const command = new Command('manifests')
    .description(
      "render one cluster's policies, roles and reaper as plain YAML, from the portal's configuration",
    )
    .option(
      '--config <file>',
      "the portal's app-config; repeatable (default: app-config.yaml, unless --image is given without --cluster)",
      eachParsedBy(nameSchema),
    )
    .option(
      '--cluster <name>',
      "this cluster's name in the portal",
      parsedBy(nameSchema),
    )
    .option(
      '--out <directory>',
      'write files and a kustomization there, instead of printing',
    )
    .addOption(
      new Option(
        '--helm-values',
        'print the values for the Helm chart instead',
      ).conflicts('out'),
    );
  return withSignatureOptions(
    withAuthenticationOptions(withValueOptions(command)),
  ).action(run);
}

async function run(flags: Flags): Promise<void> {
  const { values, ...place } = await settingsOf(flags);
  verifyImage(values.image, flags);
  const files = renderManifests(renderOptionsOf(values));
  await writeAuthentication(flags, { ...place, jwtPrefix: values.jwtPrefix });
  if (flags.out !== undefined) await writeDirectory(flags.out, files);
  else
    process.stdout.write(
      toYaml(flags.helmValues ? [values] : files.flatMap(file => file.objects)),
    );
}

async function settingsOf(
  flags: Flags,
): Promise<
  { values: Values; cluster?: string } & Pick<PortalConfig, 'stepUp'>
> {
  const { config, image, serviceAccount, user } = flags;
  // --cluster names a cluster of the configuration, unless it is there only for the authentication config.
  const isWhole = flags.authenticationConfig && (serviceAccount || user);
  if (!config && image && (!flags.cluster || isWhole))
    return {
      values: valuesSchema.parse(await givenValues(flags)),
      cluster: flags.cluster,
    };

  const portal = await loadPortalConfig(config ?? [], image);
  const cluster = clusterNamed(portal, flags.cluster);
  const configured = valuesOf(portal, cluster);
  const given = await givenValues(flags, configured.labels);
  return {
    values: valuesSchema.parse(overlay(configured, given)),
    cluster: cluster.name,
    stepUp: portal.stepUp,
  };
}
