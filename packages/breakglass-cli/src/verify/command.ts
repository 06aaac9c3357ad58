import {
  checkBundle,
  quarterSchema,
} from '@tower/plugin-breakglass-common/internal';
import { nameSchema } from '@tower/plugin-breakglass-node/internal';
import { Command } from 'commander';
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { z } from 'zod';
import { eachParsedBy, parsedBy } from '../arguments';
import { exitCodes } from '../output';
import { readText } from '../readText';
import { verifyAuditAlone } from './audit';
import { verifyEvidence } from './evidence';
import type { Verification } from './finding';
import { digestOf } from './Inventory';
import { withEvidence } from './open';
import { readPinned, type Pins } from './pinned';
import { toJson, toText, verdictOf } from './report';

interface Flags extends Pins {
  maxSize: number;
  json?: boolean;
  bundle?: string;
  session?: string;
  quarter?: string;
}

const sizeSchema = z.coerce
  .number('must be a number')
  .positive('must be more than 0');

function offlineCommand(
  name: string,
  verify: (path: string, flags: Flags) => Promise<Verification>,
): Command {
  return new Command(name)
    .option('--trust <file>', 'the saved answer of GET /trust')
    .option(
      '--key <file>',
      'instead of --trust, an anchor key as a public PEM; repeatable',
      eachParsedBy(nameSchema),
    )
    .option('--trusted-root <file>', "with --key, the log's trusted root")
    .option(
      '--max-size <GiB>',
      'refuse an archive that unpacks to more',
      parsedBy(sizeSchema),
      4,
    )
    .option(
      '--quarter <2026-Q4>',
      'the quarter that the audit chain must span',
      parsedBy(quarterSchema),
    )
    .option('--json', 'print the checks as JSON')
    .addHelpText(
      'after',
      '\nUses no network. Exits with 0 if it passed, 1 on a failure, and 2 if something is not anchored or cannot be checked.',
    )
    .action(async (path: string, flags: Flags) => {
      const verification = await verify(path, flags);
      process.stdout.write((flags.json ? toJson : toText)(verification));
      process.exitCode = exitCodes[verdictOf(verification)];
    });
}

export function verifyCommand(): Command {
  return offlineCommand('verify', async (path, flags) => {
    const trust = readPinned(flags, path);
    if (flags.bundle === undefined)
      return withEvidence(path, flags.maxSize, inventory =>
        verifyEvidence(inventory, trust, flags),
      );

    if (flags.session || flags.quarter)
      throw new Error('--session and --quarter do not go with --bundle');
    if (statSync(flags.bundle).size > 1024 * 1024)
      throw new Error(`${flags.bundle} is too large to be a bundle`);
    const bundle = readText(flags.bundle);
    const { sha256 } = await digestOf(path);
    const checks = checkBundle(basename(path), sha256, bundle, trust);
    return { checks, limits: [] };
  })
    .description(
      "check a session's evidence or a quarter's export, against keys that you pinned",
    )
    .argument(
      '<path>',
      'a .tar.gz, its unpacked directory, or with --bundle any file',
    )
    .option(
      '--provider <file>',
      "the identity provider's settings and keys, in place of those in --trust",
    )
    .option('--bundle <file>', 'the Sigstore bundle of that one file')
    .option(
      '--session <id>',
      'the session that you asked for',
      parsedBy(z.uuid("must be a session's id").toLowerCase()),
    );
}

export function verifyAuditCommand(): Command {
  return offlineCommand('verify-audit', async (path, flags) => {
    const trust = readPinned(flags, path);
    return withEvidence(path, flags.maxSize, inventory =>
      verifyAuditAlone(inventory, trust, flags.quarter),
    );
  })
    .description(
      'check the audit chain and its anchored heads, against keys that you pinned',
    )
    .argument('<path>', "a quarter's export, or a copy of the bucket's audit/");
}
