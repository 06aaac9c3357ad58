import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { dump, FAILSAFE_SCHEMA, load } from 'js-yaml';
import { inCheckout } from '../paths.ts';
import { run } from '../process/run.ts';
import { editFile, editJson, mergeYaml } from './edits.ts';
import type { Variant } from './variants.ts';

const CREATE_APP = '@backstage/create-app@0.9.2';
/** Just after the Backstage release that this create-app belongs to. Its version ranges also admit parts of the next. */
const RELEASED = new Date('2026-09-23T00:00:00Z');

/** Makes a new portal in `portal`. An earlier one's node_modules stays, for Yarn to bring up to date. */
export async function scaffold(
  portal: string,
  variant: Variant,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const tool = join(portal, '../create-app');
  if (!existsSync(tool))
    await run(
      [
        ...['npm', 'install', '--prefix', tool, CREATE_APP],
        ...['--before', RELEASED.toISOString(), '--ignore-scripts'],
      ],
      { env },
    );

  mkdirSync(portal, { recursive: true });
  for (const entry of readdirSync(portal))
    if (entry !== 'node_modules')
      rmSync(join(portal, entry), { recursive: true });
  await run(
    [
      // With a network it would fetch a lockfile from GitHub.
      ...[
        'unshare',
        '--net',
        join(tool, 'node_modules/.bin/backstage-create-app'),
      ],
      ...['--path', portal, '--skip-install'],
      ...(variant.frontend === 'legacy' ? ['--legacy'] : []),
    ],
    { name: 'create-app', env: { ...env, BACKSTAGE_APP_NAME: 'portal' } },
  );

  holdToOneRelease(portal);
  if (variant.bare) removeNotificationsAndSignals(portal);
  if (variant.frontend === 'listed')
    mergeYaml(join(portal, 'app-config.yaml'), {
      app: { packages: { exclude: ['@tower/plugin-breakglass'] } },
    });
}

/** What the checkout has, the portal gets at the same version. The rest is as it was at the release. */
function holdToOneRelease(portal: string): void {
  copyFileSync(inCheckout('yarn.lock'), join(portal, 'yarn.lock'));
  const { resolutions } = JSON.parse(
    readFileSync(inCheckout('package.json'), 'utf8'),
  );
  editJson(join(portal, 'package.json'), manifest => ({
    ...manifest,
    resolutions,
  }));
  mergeYaml(join(portal, '.yarnrc.yml'), {
    npmMinimalAgeGate: Math.round((Date.now() - RELEASED.getTime()) / 60_000),
    npmPreapprovedPackages: [],
  });
}

/** An install drops from the lockfile what only the plugins need, and init adds those later. */
export function topUpLockfile(portal: string): void {
  const file = join(portal, 'yarn.lock');
  const [ours, theirs] = [inCheckout('yarn.lock'), file].map(
    each =>
      load(readFileSync(each, 'utf8'), { schema: FAILSAFE_SCHEMA }) as object,
  );
  writeFileSync(file, dump({ ...ours, ...theirs }, { lineWidth: -1 }));
}

function removeNotificationsAndSignals(portal: string): void {
  const mention = String.raw`@backstage/plugin-[\w-]*(?:notifications|signals)[\w-]*`;
  const remove = (file: string, pattern: string) =>
    editFile(join(portal, 'packages', file), text =>
      text.replace(new RegExp(pattern, 'g'), ''),
    );

  for (const manifest of ['app/package.json', 'backend/package.json'])
    remove(manifest, `"${mention}": .*`);
  // It keeps settings in the backend, and cannot load without signals.
  remove(
    'app/package.json',
    '"@backstage/plugin-app-module-user-settings": .*',
  );
  remove(
    'backend/src/index.ts',
    String.raw`backend\.add\(\s*import\('${mention}'\),?\s*\);`,
  );
  remove(
    'app/src/modules/nav/Sidebar.tsx',
    `.*(${mention}|<NotificationsSidebarItem|page:notifications).*`,
  );
}
