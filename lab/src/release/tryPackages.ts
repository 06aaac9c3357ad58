import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { registryEnvironment } from '../install/workspace.ts';
import { answers } from '../process/probes.ts';
import { run } from '../process/run.ts';
import { Service } from '../process/Service.ts';
import { step } from '../progress.ts';
import { runReleaseJob, tagEnvironment } from './workflow.ts';

const VERDACCIO = 'verdaccio@6.10.4';
const PACKAGES = [
  ...['', '-backend', '-common', '-node'].map(
    end => `@tower/plugin-breakglass${end}`,
  ),
  '@tower/breakglass-cli',
];

/** Packs and publishes a copy of the checkout to a registry of its own, and installs the command from there. */
export async function tryPackages(directory: string): Promise<void> {
  const online: NodeJS.ProcessEnv = {
    ...(await registryEnvironment()),
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
  const cwd = join(directory, 'source');
  mkdirSync(cwd);
  await run([
    'bash',
    '-o',
    'pipefail',
    '-c',
    'git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "$0"',
    cwd,
  ]);

  const [{ url, registry }] = await Promise.all([
    step('Installing a registry', () => installRegistry(directory, online)),
    step('The job pack', async () => {
      const mistagged = { cwd, env: { ...online, GITHUB_REF_NAME: 'v9.9.9' } };
      await assert.rejects(runReleaseJob('pack', mistagged), /is not at 9.9.9/);
      await runReleaseJob('pack', { cwd, env: online });
    }),
  ]);
  // With none of this machine's npm settings, so that nothing can be published anywhere else.
  const local = {
    PATH: online.PATH,
    HOME: directory,
    npm_config_registry: url,
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    NPM_TOKEN: 'any',
  };
  const npm = (...args: string[]) =>
    run(['npm', ...args], { cwd: directory, env: local });
  try {
    await registry.start();
    await step('The job publish-packages, twice', async () => {
      // Only GitHub can vouch for a build, so here the step must refuse until provenance is turned off.
      await assert.rejects(
        runReleaseJob('publish-packages', { cwd, env: local }),
        /provenance generation not supported/,
      );
      const env = { ...local, NPM_CONFIG_PROVENANCE: 'false' };
      await runReleaseJob('publish-packages', { cwd, env });
      await runReleaseJob('publish-packages', { cwd, env });
    });
    await step('Installing the command from it', async () => {
      const version = tagEnvironment().GITHUB_REF_NAME.slice(1);
      for (const name of PACKAGES) {
        const shown = await npm('view', `${name}@${version}`, '--json');
        assert.match(JSON.parse(shown).repository.url, /OWNER\/REPO/);
        assert.doesNotMatch(
          JSON.stringify(JSON.parse(shown).dependencies),
          /workspace:/,
        );
      }
      await npm(
        'install',
        '--prefix',
        'user',
        '--ignore-scripts',
        '@tower/breakglass-cli',
      );
      const installed = join(directory, 'user/node_modules');
      assert.match(
        readFileSync(
          join(installed, '@tower/breakglass-cli/README.md'),
          'utf8',
        ),
        /breakglass init/,
      );
      const image = `registry.example/debug@sha256:${'0'.repeat(64)}`;
      const rendered = await run(
        [
          join(installed, '.bin/breakglass'),
          'manifests',
          '--user',
          'portal',
          '--image',
          image,
        ],
        { env: local },
      );
      assert.match(rendered, /tower-breakglass-no-exec/);
    });
  } finally {
    await registry.kill();
  }
}

/** It holds `@tower` alone, and gets the rest from this machine's registry. */
async function installRegistry(directory: string, env: NodeJS.ProcessEnv) {
  const home = join(directory, 'registry');
  await run(
    ['npm', 'install', '--prefix', home, '--ignore-scripts', VERDACCIO],
    { env },
  );
  const free = createServer().listen(0, '127.0.0.1');
  await once(free, 'listening');
  const url = `http://127.0.0.1:${(free.address() as AddressInfo).port}/`;
  free.close();
  const config = join(home, 'config.yaml');
  writeFileSync(
    config,
    JSON.stringify({
      storage: 'storage',
      web: { enable: false },
      max_body_size: '100mb',
      uplinks: { outside: { url: env.YARN_NPM_REGISTRY_SERVER } },
      packages: {
        '@tower/*': { access: '$all', publish: '$all' },
        '**': { access: '$all', proxy: 'outside' },
      },
    }),
  );
  const registry = new Service('registry', () => ({
    command: [
      join(home, 'node_modules/.bin/verdaccio'),
      '--config',
      config,
      '--listen',
      url,
    ],
    env,
    probe: () => answers(`${url}-/ping`),
  }));
  return { url, registry };
}
