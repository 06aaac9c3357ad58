import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { inCheckout } from '../paths.ts';
import { run } from '../process/run.ts';
import { step } from '../progress.ts';
import { Build } from './Build.ts';
import { toolEnvironment } from './toolEnvironment.ts';

/** A package that the app backend can serve. */
export const frontendBuild = new Build(
  'frontend',
  [
    'yarn.lock',
    'app-config.yaml',
    '{packages/app,plugins/breakglass,plugins/breakglass-common}/{package.json,config.d.ts,src/**,public/**}',
  ],
  directory =>
    step("Building the portal's frontend", async () => {
      await run(['yarn', 'workspace', 'app', 'build'], {
        env: toolEnvironment(),
        name: 'The frontend build',
      });
      for (const name of ['dist', 'package.json'])
        cpSync(inCheckout('packages/app', name), join(directory, name), {
          recursive: true,
        });
    }),
);

/** Holds `backend`, which starts in a fraction of the time that its sources take. */
export const backendBuild = program(
  'backend',
  "the portal's backend",
  'packages/backend',
  '{packages/*,plugins/*}/config.d.ts',
  'plugins/breakglass-backend/{package.json,src/**}',
);

/** Holds `breakglass`, likewise. */
export const commandBuild = program(
  'breakglass',
  'the breakglass command',
  'packages/breakglass-cli',
);

export const portalBuilds = [frontendBuild, backendBuild];

export async function buildPortal(): Promise<void> {
  await Promise.all(portalBuilds.map(build => build.update()));
}

function program(
  name: string,
  title: string,
  workspace: string,
  ...moreSources: string[]
): Build {
  const bundler = 'lab/src/install/bundleProgram.ts';
  const sources = [
    'yarn.lock',
    bundler,
    'lab/{cloudStubs.cjs,src/install/launcher.cjs}',
    `{${workspace},plugins/breakglass-common,plugins/breakglass-node}/{package.json,src/**}`,
    ...moreSources,
  ];
  return new Build(name, sources, directory =>
    step(`Building ${title}`, () =>
      run([process.execPath, inCheckout(bundler), join(directory, name)], {
        cwd: inCheckout(workspace),
        name: `The build of ${title}`,
      }),
    ),
  );
}
