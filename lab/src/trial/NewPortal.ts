import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { localUrl } from '../addresses.ts';
import { busybox } from '../install/toolEnvironment.ts';
import { LabError } from '../LabError.ts';
import { inCheckout, inLab, logFile } from '../paths.ts';
import { READINESS } from '../portal/roundRobin.ts';
import { attempt } from '../process/run.ts';
import { Service } from '../process/Service.ts';
import { step } from '../progress.ts';
import { inside, runInside } from '../sandbox/inside.ts';
import { requireLab } from '../sandbox/state.ts';
import { mergeYaml } from './edits.ts';
import type { Shell } from './Shell.ts';
import type { Variant } from './variants.ts';

/** The default, 3000, is Rekor's here. */
const DEVELOPMENT_PORT = 3100;
const SQLITE_BUILD = 'node_modules/better-sqlite3/build';

/** The portal that the reader starts from their shell. */
export class NewPortal {
  readonly #shell: Shell;
  readonly #variant: Variant;
  readonly #urls: Record<'app' | 'backend', string>;
  readonly #service: Service;

  constructor(shell: Shell, variant: Variant) {
    const built = variant.served === 'built';
    // This lab has no demo portal, so its port is free.
    const { portalPort } = requireLab();
    const urls = {
      backend: localUrl(portalPort),
      app: localUrl(built ? portalPort : DEVELOPMENT_PORT),
    };
    this.#shell = shell;
    this.#variant = variant;
    this.#urls = urls;
    this.#service = new Service(`trial-${variant.name}`, () => ({
      command: inside([
        // So that Yarn's children end with it.
        ...['unshare', '--pid', '--fork', '--kill-child', '--mount-proc'],
        ...(built
          ? ['yarn', 'workspace', 'backend', 'start']
          : ['yarn', 'start']),
      ]),
      cwd: shell.directory,
      env: { ...shell.variables, BROWSER: 'none' },
      async probe() {
        for (const url of [`${urls.backend}${READINESS}`, urls.app])
          await get(url);
      },
    }));
  }

  /** In Chromium. It leaves evidence.tar.gz and trust.json in the portal's directory. */
  async haveSession(): Promise<void> {
    const shell = this.#shell;
    const { name, served, bare } = this.#variant;
    placeInLab(shell.directory, this.#urls);
    await step("Checking the portal's types and configuration", () =>
      shell.run('yarn tsc\nyarn backstage-cli config:check --lax'),
    );
    if (served === 'built')
      await step('Building the frontend', () =>
        shell.run('yarn workspace app build'),
      );
    await step('Starting the portal', () => this.#service.start());
    const { ok } = await attempt(
      inside([
        'yarn',
        'workspace',
        'e2e',
        'playwright',
        'test',
        '--config=trial',
      ]),
      {
        echo: true,
        env: {
          ...shell.variables,
          LAB_PORTAL_URL: this.#urls.app,
          LAB_E2E_RESULTS: inLab('try-install', name),
          TRIAL_BACKEND_URL: this.#urls.backend,
          TRIAL_DIRECTORY: shell.directory,
          TRIAL_BARE: bare ? '1' : '',
        },
      },
    );
    if (!ok)
      throw new LabError(
        `The session failed. The portal's log is ${logFile(this.#service.name)}.`,
      );
  }

  /** A token stands in for `breakglass login`, which has tests of its own. */
  async restartAndSignIn(): Promise<void> {
    await this.stop();
    await step('Restarting the portal', () => this.#service.start());
    const { backend } = this.#urls;
    const answer = JSON.parse(await get(`${backend}/api/auth/guest/refresh`));
    Object.assign(this.#shell.variables, {
      BREAKGLASS_URL: backend,
      BREAKGLASS_TOKEN: answer.backstageIdentity.token,
    });
  }

  stop(): Promise<void> {
    return this.#service.kill();
  }
}

function get(url: string): Promise<string> {
  return runInside([busybox(), 'wget', '-q', '-O', '-', url]);
}

/** What the guide takes a working portal to have: addresses, a database on disk, and a sign-in to the catalog. */
function placeInLab(
  portal: string,
  urls: Record<'app' | 'backend', string>,
): void {
  const config = {
    app: { baseUrl: urls.app },
    backend: {
      baseUrl: urls.backend,
      listen: { port: Number(new URL(urls.backend).port) },
      cors: { origin: urls.app },
      database: { connection: { directory: join(portal, 'database') } },
    },
    auth: { providers: { guest: { userEntityRef: 'user:default/guest' } } },
  };
  mergeYaml(join(portal, 'app-config.yaml'), config);
  // No install script has run, and the checkout has compiled this very version.
  cpSync(inCheckout(SQLITE_BUILD), join(portal, SQLITE_BUILD), {
    recursive: true,
  });
}
