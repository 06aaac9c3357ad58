import { quoteWords } from '@tower/plugin-breakglass-common/internal';
import {
  accountSchema,
  nameSchema,
  pinnedImageSchema,
} from '@tower/plugin-breakglass-node/internal';
import { Command } from 'commander';
import { createInterface } from 'node:readline/promises';
import { z } from 'zod';
import { eachParsedBy, parsedBy } from '../arguments';
import { runDoctor } from '../doctor/command';
import { clusterChecks } from '../doctor/finding';
import { operatorGroupOption } from '../manifests/valueOptions';
import { plain, say } from '../output';
import { describePlan } from './plan';
import { planInit, type InitOptions } from './planInit';
import { secretsVariable } from './secrets';
import { defaultAccount } from './settings';

type Flags = InitOptions & { yes?: boolean; dryRun?: boolean };

const fileNameSchema = z
  .string()
  .regex(
    /^[a-zA-Z0-9][\w.-]*$/,
    'must be letters, digits, dots, dashes and underscores',
  );
/** These go into the repository, where Backstage would also read `${` as a variable. */
const settingSchema = nameSchema.refine(
  text => !text.includes('${'),
  'must not hold ${',
);
const addressSchema = settingSchema
  .regex(/^https?:\/\/[^\s/]/, 'must be an http or https address')
  .regex(/^[^@?]*$/, 'must not hold a user, a password or a query');

export function initCommand(): Command {
  return new Command('init')
    .description(
      'add break-glass to the portal in this directory, and to one cluster. It shows its changes first, and ends with doctor. Run it again for each further cluster',
    )
    .option(
      '--cluster <name>',
      "the cluster's name in the portal (default: its only one, or main)",
      parsedBy(fileNameSchema),
    )
    .option(
      '--context <name>',
      'your context for it (default: the current one, for a new cluster)',
    )
    .option(
      '--kubeconfig <file>',
      'yours (default: $KUBECONFIG, or ~/.kube/config)',
    )
    .option(
      '--secrets <directory>',
      `a private one outside the repository, for the keys (default: $${secretsVariable})`,
    )
    .option(
      '--no-manifests',
      'leave the policies and roles to Helm or to your GitOps tool',
    )
    .option('--dry-run', 'only show the changes')
    .option('--yes', 'make them without asking')
    .optionsGroup('Settings, which are needed only once:')
    .option(
      '--image <name@sha256:digest>',
      'the debug image',
      parsedBy(pinnedImageSchema),
    )
    .option(
      '--store-url <url>',
      "the store's address; leave it out for AWS",
      parsedBy(addressSchema),
    )
    .option(
      '--bucket <name>',
      'the bucket for recordings',
      parsedBy(settingSchema),
    )
    .option('--region <name>', "the bucket's region", parsedBy(settingSchema))
    .option(
      '--rekor-url <url>',
      'the log in which to anchor them',
      parsedBy(addressSchema),
    )
    .option(
      '--admin-group <ref>',
      "a catalog group of break-glass's admins; repeatable",
      eachParsedBy(settingSchema),
    )
    .addOption(operatorGroupOption())
    .option(
      '--service-account <namespace/name>',
      `break-glass's identity (default: ${defaultAccount})`,
      parsedBy(accountSchema),
    )
    .optionsGroup('For this cluster:')
    .option(
      '--ground',
      'its namespaces are on Ground unless they are labelled otherwise',
    )
    .option(
      '--warn-only',
      'begin with warnings about kubectl exec, and no refusal',
    )
    .optionsGroup("Where the portal's files are:")
    .option(
      '--config <file>',
      'repeatable; the first is written to (default: app-config.yaml)',
      eachParsedBy(nameSchema),
    )
    .option('--app <directory>', 'the frontend', 'packages/app')
    .option('--backend <directory>', 'the backend', 'packages/backend')
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { plan, cluster, context, server, secrets } = await planInit(flags);
  const { config, kubeconfig } = flags;
  process.stdout.write(
    `${plain(`Cluster ${cluster} is context ${context}, at ${server}.`)}\n\n${describePlan(plan)}`,
  );
  if (flags.dryRun) return;
  if (plan.changes.length > 0 && !flags.yes && !(await isAgreed())) {
    say('Nothing was changed. To go ahead without being asked, add --yes.');
    process.exitCode = 1;
    return;
  }
  for (const change of plan.changes) await change.apply();

  const next = [
    plan.changes.some(({ title }) => title.endsWith('package.json')) &&
      'Run yarn install.',
    !flags.manifests &&
      `Install the output of "breakglass manifests --cluster ${cluster}", or the chart, and run doctor again.`,
    plan.changes.length > 0 &&
      `Start the portal with ${secretsVariable}=${quoteWords([secrets])}.`,
  ].filter(Boolean);
  await runDoctor(
    {
      config,
      kubeconfig,
      cluster: [cluster],
      context: { [cluster]: context },
      skip: flags.manifests
        ? []
        : clusterChecks.filter(
            check => !['version', 'identity'].includes(check),
          ),
      timeout: 15,
    },
    next.length > 0 ? `\n${plain(next.join(' '))}\n` : '',
  );
}

async function isAgreed(): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal
    .question('Make these changes? [y/N] ')
    .catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
