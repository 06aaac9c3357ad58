import {
  nameSchema,
  pinnedImageSchema,
} from '@tower/plugin-breakglass-node/internal';
import { Command } from 'commander';
import { constants } from 'node:os';
import { z } from 'zod';
import { eachParsedBy, parsedBy, splitPair } from '../arguments';
import { exitCodes } from '../output';
import { runChecks, type CheckOptions } from './runChecks';
import { checkNames, type CheckName } from './finding';
import { toJson, toText, verdictOf } from './report';

type Flags = CheckOptions & { json?: boolean; strict?: boolean };

const checksSchema = z
  .string()
  .transform(text => text.split(','))
  .pipe(z.array(z.enum(checkNames, `must be some of ${checkNames.join(',')}`)));
const pairSchema = nameSchema.regex(/^[^=]+=./, 'must be CLUSTER=VALUE');
const secondsSchema = z.coerce
  .number('must be a number')
  .int('must be whole seconds')
  .min(1, 'must be at least 1')
  .max(600, 'must be at most 600');

const addChecks = (text: string, earlier: CheckName[] = []) => [
  ...earlier,
  ...parsedBy(checksSchema)(text),
];

function addPair(
  text: string,
  earlier: Record<string, string> = {},
): Record<string, string> {
  const [cluster, value] = splitPair(parsedBy(pairSchema)(text));
  return { ...earlier, [cluster]: value };
}

export function doctorCommand(): Command {
  return new Command('doctor')
    .description(
      "check each of the portal's clusters, its store and its anchor, with an operator's kubeconfig",
    )
    .option(
      '--config <file>',
      "the portal's app-config; repeatable (default: app-config.yaml)",
      eachParsedBy(nameSchema),
    )
    .option(
      '--kubeconfig <file>',
      'yours (default: $KUBECONFIG, or ~/.kube/config)',
    )
    .option(
      '--cluster <name>',
      'check only this cluster; repeatable',
      eachParsedBy(nameSchema),
    )
    .option(
      '--context <cluster=context>',
      "your context for a cluster; repeatable (default: by the cluster's address, then its name)",
      addPair,
    )
    .option(
      '--identity <cluster=username>',
      "break-glass's username, where its credential is not at hand; repeatable",
      addPair,
    )
    .option(
      '--image <name@sha256:digest>',
      'the debug image, instead of the configured one',
      parsedBy(pinnedImageSchema),
    )
    .option(
      '--only <checks>',
      `some of ${checkNames.join(', ')}, joined by commas`,
      addChecks,
    )
    .option(
      '--skip <checks>',
      'all but these; without refusals,egress nothing is created',
      addChecks,
    )
    .option(
      '--timeout <seconds>',
      'for each request',
      parsedBy(secondsSchema),
      15,
    )
    .option('--json', 'print the report as JSON')
    .option('--strict', 'pass only if every finding is ok')
    .addHelpText(
      'after',
      '\nExits with 0 if it passed, 1 on a failure, and 2 if something essential could not be checked.',
    )
    .action((flags: Flags) => runDoctor(flags));
}

/** Ends the process with the verdict. */
export async function runDoctor(flags: Flags, epilogue = ''): Promise<void> {
  const interrupt = new AbortController();
  // The first signal lets the probes delete their namespaces. A second one is not caught.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () =>
      interrupt.abort(128 + constants.signals[signal]),
    );
  }
  const report = await runChecks({ ...flags, interrupt: interrupt.signal });
  const verdict = verdictOf(report, flags.strict);
  // A credential plugin that hangs would keep the process alive.
  process.stdout.write(
    (flags.json ? toJson : toText)(report, verdict) + epilogue,
    () => process.exit(interrupt.signal.reason ?? exitCodes[verdict]),
  );
}
