import {
  displayName,
  type Survey,
  type SurveyedNamespace,
} from '@tower/plugin-breakglass-common/internal';
import { Command } from 'commander';
import { exitCodes, plain, printJson, printTable, say } from '../output';
import { connect } from '../portal/connect';
import { writePatches } from './patch';

interface Flags {
  cluster?: string;
  out?: string;
  json?: boolean;
}

export function surveyCommand(): Command {
  return new Command('survey')
    .description(
      "for admins: each namespace's component, tier and approvers, and what would not work there. It changes no cluster",
    )
    .option('--cluster <name>', 'only this one')
    .option(
      '--out <directory>',
      "write each cluster's patch there, as CLUSTER.sh, for you to review and run",
    )
    .option('--json', 'print the survey as the API has it')
    .addHelpText('after', '\nExits with 2 if a cluster did not answer.')
    .action(async ({ cluster, out, json }: Flags) => {
      const survey = await (await connect()).client.survey(cluster);
      if (json) printJson(survey);
      else print(survey);
      for (const each of survey.unreachable)
        say(`Cluster ${each.cluster} was not surveyed: ${each.message}`);
      if (survey.unreachable.length > 0)
        process.exitCode = exitCodes.incomplete;

      if (out !== undefined)
        for (const file of await writePatches(out, survey.namespaces))
          say(`Wrote ${file}. Review it, and then run it with sh.`);
      else if (survey.namespaces.some(({ patch }) => patch))
        say('To write the suggested labels as a patch, add --out DIRECTORY.');
    });
}

function stateOf({ isTarget, patch }: SurveyedNamespace): string {
  if (isTarget) return 'target';
  return patch ? 'suggested' : 'no match';
}

function print({ namespaces }: Survey): void {
  printTable([
    [
      'CLUSTER',
      'NAMESPACE',
      'STATE',
      'COMPONENT',
      'ENV',
      'TIER',
      'OWNERS',
      'ADMINS',
      'PROBLEMS',
    ],
    ...namespaces.map(each => [
      each.cluster,
      each.namespace,
      stateOf(each),
      each.components.length > 3
        ? `${each.components.length} components`
        : each.components.map(displayName).join(','),
      ...[each.environment, each.tier].map(word => word ?? ''),
      ...[
        each.approvers?.owners,
        each.approvers?.admins,
        each.problems.length || undefined,
      ].map(count => String(count ?? '')),
    ]),
  ]);
  for (const { cluster, namespace, problems } of namespaces)
    if (problems.length > 0)
      process.stdout.write(
        [
          '',
          `${cluster}/${namespace}`,
          ...problems.map(each => `  - ${each}`),
          '',
        ]
          .map(plain)
          .join('\n'),
      );
}
