import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { registryEnvironment } from '../install/workspace.ts';
import { LabError } from '../LabError.ts';
import { checkout, inCheckout, logFile } from '../paths.ts';
import { step } from '../progress.ts';
import { insideEnvironment } from '../sandbox/inside.ts';
import { type Block, isFor, readGuide } from './guide.ts';
import { NewPortal } from './NewPortal.ts';
import { scaffold, topUpLockfile } from './scaffold.ts';
import { Shell } from './Shell.ts';
import { furtherCluster, prepareSite } from './site.ts';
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
    const kubeconfig = join(this.#directory, `${variant.name}.kubeconfig`);
    const further = furtherCluster(kubeconfig);
    const environment = insideEnvironment();
    const shell = new Shell(portal, {
      ...environment,
      ...site,
      ...(variant.source === 'git' &&
        (await snapshot(join(this.#directory, 'breakglass.git')))),
      KUBECONFIG: `${environment.KUBECONFIG}:${kubeconfig}`,
      CLONE: checkout,
      BREAKGLASS_SECRETS: join(portal, '../secrets', variant.name),
      YARN_ENABLE_TELEMETRY: 'false',
    });
    rmSync(join(portal, '../survey'), { recursive: true, force: true });

    const started = new NewPortal(shell, variant);
    try {
      await further.start();
      for (const block of this.#guide) {
        if (!isFor(variant, block) || this.#done.has(block)) continue;
        const { marks, heading, code } = block;
        appendFileSync(this.#log, `\n${code.replace(/^(?=.)/gm, '> ')}`);
        if (code === 'yarn install\n') topUpLockfile(portal);
        if (marks.includes('restarted')) await started.restartAndSignIn();
        if (marks.includes('session')) await started.haveSession();
        else
          appendFileSync(
            this.#log,
            await step(`${variant.name}: ${heading}`, () =>
              carryOut(block, shell, registry),
            ),
          );
        if (marks.includes('once')) this.#done.add(block);
      }
      await step(`${variant.name}: the outcome`, () => checkOutcome(shell));
    } finally {
      await Promise.all([started.stop(), further.kill()]);
    }
  }
}

function carryOut(
  { marks, code }: Block,
  shell: Shell,
  registry: NodeJS.ProcessEnv,
): Promise<string> {
  if (marks.includes('asks')) return shell.agreeTo(code);
  const online = {
    ...registry,
    // Where CI is set, Yarn would refuse to change the portal's lockfile.
    YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
    // Spares minutes of compiling addons. The checkout keeps its own.
    YARN_ENABLE_SCRIPTS: String(marks.includes('once')),
  };
  return shell.run(code, marks.includes('online') ? online : undefined);
}

async function checkOutcome(shell: Shell): Promise<void> {
  const { environments } = JSON.parse(
    await shell.run('yarn breakglass targets "$APP" --json'),
  );
  if (
    !environments.some(
      ({ cluster, pods }: { cluster: string; pods: object[] }) =>
        cluster === shell.variables.CLUSTER && pods.length > 0,
    )
  )
    throw new LabError('The further cluster offers no pod.');
  const again = await shell.run('yarn breakglass init --dry-run');
  if (!again.includes('There is nothing to change'))
    throw new LabError(`A second init would change something:\n${again}`);
}
