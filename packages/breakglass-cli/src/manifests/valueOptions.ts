import { approvalLevels } from '@tower/plugin-breakglass-common/internal';
import {
  accountSchema,
  defaultLabelKeys,
  defaultNoExecOptions,
  jwtPrefixSchema,
  kubernetesName,
  labelKeySchema,
  manifestOptionsSchema,
  nameSchema,
  pinnedImageSchema,
  valuesSchema,
  type Values,
} from '@tower/plugin-breakglass-node/internal';
import { Option, type Command } from 'commander';
import { z } from 'zod';
import { eachParsedBy, parsedBy, splitPair } from '../arguments';
import { readEgressProfiles } from './egressFile';

/** Those that are named otherwise than their values, because they are given one at a time. */
interface Renamed {
  label?: [purpose: string, key: string][];
  operatorGroup?: string[];
  execServiceAccount?: string[];
  denyServiceAccounts?: boolean;
  egressProfiles?: string;
  owners?: [namespace: string, group: string][];
}

export type ValueFlags = Renamed & Partial<Omit<Values, keyof Renamed>>;

const { shape } = manifestOptionsSchema;
const purposes = Object.keys(defaultLabelKeys);

const pairSchema = (message: string) =>
  z.string().includes('=', message).transform(splitPair);

const labelSchema = pairSchema(
  'must be PURPOSE=KEY, such as app=example.com/app',
).pipe(
  z.tuple([
    z.enum(purposes, `must begin with one of ${purposes.join(', ')}`),
    labelKeySchema,
  ]),
);

const ownersSchema = pairSchema(
  'must be NAMESPACE=GROUP, such as shop-prod=team-shop',
).pipe(z.tuple([kubernetesName, nameSchema]));

export const operatorGroupOption = () =>
  new Option(
    '--operator-group <group>',
    `a group that may still exec on Flight; repeatable (default: ${defaultNoExecOptions.operatorGroups.join(', ')})`,
  ).argParser(eachParsedBy(shape.operatorGroups.unwrap().element));

export function withValueOptions(command: Command): Command {
  return command
    .optionsGroup('In place of the configuration, or over it:')
    .addOption(
      new Option(
        '--service-account <namespace/name>',
        "break-glass's identity in the cluster",
      )
        .argParser(parsedBy(accountSchema))
        .conflicts('user'),
    )
    .option(
      '--user <name>',
      'the same, where it is a user',
      parsedBy(nameSchema),
    )
    .option(
      '--image <name@sha256:digest>',
      'the debug image',
      parsedBy(pinnedImageSchema),
    )
    .option('--ground', 'the cluster is in groundClusters')
    .addOption(
      new Option(
        '--approval <level>',
        "the cluster's own approval level in the portal's configuration",
      ).choices(approvalLevels),
    )
    .option(
      '--label <purpose=key>',
      `another label key for one of ${purposes.join(', ')}; repeatable`,
      eachParsedBy(labelSchema),
    )
    .addOption(operatorGroupOption())
    .option(
      '--exec-service-account <namespace/name>',
      "a service account that may still exec on Flight; repeatable (default: all but break-glass's)",
      eachParsedBy(accountSchema),
    )
    .addOption(
      new Option(
        '--deny-service-accounts',
        'no service account may exec on Flight',
      ).conflicts('execServiceAccount'),
    )
    .option(
      '--warn-only',
      'no-exec warns and audits instead of refusing; the other policies still refuse',
    )
    .option(
      '--refuse-in <namespace>',
      'with --warn-only, refuse there all the same; repeatable',
      eachParsedBy(kubernetesName),
    )
    .option(
      '--warn-in <namespace>',
      'only warn there, and refuse elsewhere; repeatable',
      eachParsedBy(kubernetesName),
    )
    .option(
      '--egress-profiles <file>',
      'render NetworkPolicies for copies from this YAML file',
    )
    .option(
      '--reaper-api-server <url>',
      'where pods reach the API server, if not at the kubernetes Service',
      parsedBy(shape.reaperApiServer),
    )
    .option(
      '--kyverno-cleanup',
      "let Kyverno's cleanup controller delete expired grants and copies too",
    )
    .option(
      '--kyverno-signer <workflow>',
      "have Kyverno require this GitHub workflow's signature on the debug image",
      parsedBy(shape.kyvernoSigner),
    )
    .optionsGroup('For the cluster level:')
    .option(
      '--owners <namespace=group>',
      "the identity provider's group that may request and approve there; repeatable",
      eachParsedBy(ownersSchema),
    )
    .option(
      '--responders <group>',
      'a group that may request anywhere; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--glass-groups <group>',
      'a group whose members may break the glass where they are owners; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--admins <group>',
      'a group that may request, approve and break the glass anywhere; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--jwt-prefix <prefix>',
      "the cluster's jwtPrefix, such as aks:jwt:",
      parsedBy(jwtPrefixSchema),
    );
}

/** Only those that a flag gives. `labels` are the keys that hold without one. */
export async function givenValues(
  flags: ValueFlags,
  labels: Values['labels'] = {},
): Promise<Partial<Values>> {
  const { label = [], egressProfiles, owners } = flags;
  const byNamespace = new Map<string, string[]>();
  for (const [namespace, group] of owners ?? [])
    byNamespace.set(namespace, [...(byNamespace.get(namespace) ?? []), group]);
  const values = {
    ...flags,
    labels: { ...labels, ...Object.fromEntries(label) },
    operatorGroups: flags.operatorGroup,
    execServiceAccounts: flags.denyServiceAccounts
      ? []
      : flags.execServiceAccount,
    egressProfiles:
      egressProfiles === undefined
        ? undefined
        : await readEgressProfiles(egressProfiles),
    owners: owners && Object.fromEntries(byNamespace),
  };
  return Object.fromEntries(
    Object.entries(values).filter(
      ([key, value]) => key in valuesSchema.shape && value !== undefined,
    ),
  );
}
