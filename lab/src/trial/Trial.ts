import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { registryEnvironment } from '../install/workspace.ts';
import { checkout, inCheckout, logFile } from '../paths.ts';
import { step } from '../progress.ts';
import { insideEnvironment } from '../sandbox/inside.ts';
import { applyDiff, mergeYaml } from './edits.ts';
import { type Block, isFor, readGuide } from './guide.ts';
import { scaffold } from './scaffold.ts';
import { haveSession } from './session.ts';
import { Shell } from './Shell.ts';
import { prepareSite } from './site.ts';
import { snapshot } from './snapshot.ts';
import type { Variant } from './variants.ts';

const QUIET_NPM = {
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_update_notifier: 'false',
};

/** Follows docs/setup.md on one new portal after another, all in `directory`. */
export class Trial {
  readonly #directory: string;
  readonly #guide = readGuide(
    readFileSync(inCheckout('docs/setup.md'), 'utf8'),
  );
  readonly #done = new Set<Block>();
  readonly #log = logFile('try-install');

  constructor(directory: string) {
    this.#directory = directory;
    writeFileSync(this.#log, '');
  }

  async follow(variant: Variant): Promise<void> {
    const portal = join(this.#directory, 'portal');
    const registry = { ...(await registryEnvironment()), ...QUIET_NPM };
    const [site] = await Promise.all([
      step(`${variant.name}: clearing the cluster`, () => prepareSite(variant)),
      step(`${variant.name}: create-app`, () =>
        scaffold(portal, variant, registry),
      ),
    ]);
    const secrets = join(portal, '../secrets', variant.name);
    mkdirSync(secrets, { recursive: true });
    const shell = new Shell(portal, {
      ...insideEnvironment(),
      ...site,
      ...(variant.source === 'git' &&
        (await snapshot(join(this.#directory, 'breakglass.git')))),
      CLONE: checkout,
      SECRETS: secrets,
      YARN_ENABLE_TELEMETRY: 'false',
    });

    for (const block of this.#guide) {
      if (!isFor(variant, block) || this.#done.has(block)) continue;
      if (block.marks.includes('after-session'))
        await haveSession(shell, variant);
      await step(`${variant.name}: ${block.heading}`, () =>
        this.#carryOut(block, shell, registry),
      );
      if (block.marks.includes('once')) this.#done.add(block);
    }
  }

  async #carryOut(
    { language, marks, code }: Block,
    shell: Shell,
    registry: NodeJS.ProcessEnv,
  ): Promise<void> {
    appendFileSync(this.#log, `\n${code.replace(/^(?=.)/gm, '> ')}`);
    if (language === 'diff') applyDiff(shell.directory, code);
    if (language === 'yaml')
      mergeYaml(
        join(shell.directory, 'app-config.yaml'),
        load(code) as Record<string, unknown>,
      );
    if (language !== 'sh') return;

    const online = {
      ...registry,
      // Where CI is set, Yarn would refuse to change the portal's lockfile.
      YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
      // Spares minutes of compiling addons. The checkout keeps its own.
      YARN_ENABLE_SCRIPTS: String(marks.includes('once')),
    };
    appendFileSync(
      this.#log,
      await shell.run(code, marks.includes('online') ? online : undefined),
    );
  }
}
