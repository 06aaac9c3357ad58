import type { Config } from '@backstage/config';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../package.json';
import { backendEdits, legacyEdits, listingEdits, type Edit } from './edits';
import { joinPlans, SourceFile, type Plan } from './plan';

export interface Workspaces {
  app: string;
  backend: string;
}

const frontendPlugin = '@tower/plugin-breakglass';
const backendPlugin = `${frontendPlugin}-backend`;
const packages = [
  ...['', '-backend', '-common', '-node'].map(end => frontendPlugin + end),
  '@tower/breakglass-cli',
];

/** Those that stop break-glass until they are set up for it, by what the backend imports. */
const obstacles = {
  'plugin-rbac-backend':
    'The RBAC plugin denies everything by default. Allow break-glass\'s permissions, as "Permissions" in the manual says.',
  'plugin-gateway-backend':
    'The gateway plugin passes no WebSocket. If break-glass runs behind it, route /api/breakglass straight to this backend, as "Proxies" in the manual says.',
};

export function planPlugins(
  { app, backend }: Workspaces,
  config: Config,
): Plan {
  const index = join(backend, 'src/index.ts');
  const range = rangeOfPlugins();
  const { text } = new SourceFile(index);
  const notes = Object.entries(obstacles).flatMap(([name, note]) =>
    text.includes(name) ? [note] : [],
  );
  if (
    config.getOptionalBoolean('permission.enabled') &&
    !/allow-all-policy|plugin-rbac-backend/.test(text)
  )
    notes.push(
      'The portal has a permission policy of its own. One that limits catalog entities to their owners stops admins and responders, as "Permissions" in the manual explains.',
    );
  return joinPlans(
    planDependency(backend, backendPlugin, range),
    planEdits(index, backendPlugin, backendEdits),
    planDependency(app, frontendPlugin, range),
    planFrontend(app, config),
    { notes },
  );
}

/** With `resolutions`, any range will do. Without, this command came from a registry, where its plugins have its version. */
function rangeOfPlugins(): string {
  const {
    resolutions = {},
    dependencies,
    devDependencies,
  } = JSON.parse(new SourceFile('package.json').text);
  const unresolved = packages.filter(name => !(name in resolutions));
  if (unresolved.length === 0) return '*';
  const own = { ...dependencies, ...devDependencies }['@tower/breakglass-cli'];
  if (unresolved.length === packages.length && /^[~^]?\d/.test(own))
    return version;
  throw new Error(
    `package.json has no resolution for ${unresolved.join(', ')}, so Yarn would install whatever a registry has under that name. Add the packages first, as Setup says`,
  );
}

function planDependency(
  workspace: string,
  name: string,
  range: string,
): Partial<Plan> {
  const file = new SourceFile(join(workspace, 'package.json'));
  const manifest = JSON.parse(file.text);
  if (manifest.dependencies?.[name]) return {};
  // In Yarn's order, so that an install leaves the file alone.
  const dependencies = Object.fromEntries(
    Object.entries({ ...manifest.dependencies, [name]: range }).sort(
      ([a], [b]) => (a < b ? -1 : 1),
    ),
  );
  const indent = /^[ \t]+/m.exec(file.text)?.[0] ?? '  ';
  const text = `${JSON.stringify({ ...manifest, dependencies }, null, indent)}\n`;
  return {
    changes: file.changeTo(text, [`+ "${name}": "${range}"`]),
  };
}

function planFrontend(app: string, config: Config): Partial<Plan> {
  const root = join(app, 'src/App.tsx');
  if (
    existsSync(root) &&
    new SourceFile(root).text.includes('@backstage/app-defaults')
  )
    return joinPlans(
      ...Object.entries(legacyEdits).map(([file, edits]) =>
        planEdits(join(app, 'src', file), /breakglass/i, edits),
      ),
    );
  return isDiscovered(config)
    ? {}
    : planEdits(root, frontendPlugin, listingEdits);
}

function isDiscovered(config: Config): boolean {
  const chosen = config.getOptional<'all' | Record<string, string[]>>(
    'app.packages',
  );
  if (!chosen || chosen === 'all') return Boolean(chosen);
  return (
    (chosen.include?.includes(frontendPlugin) ?? true) &&
    !chosen.exclude?.includes(frontendPlugin)
  );
}

/** A file gets all of its edits or none, and none if it has the `sign` of an earlier run. */
function planEdits(
  path: string,
  sign: string | RegExp,
  edits: Edit[],
): Partial<Plan> {
  const added = edits.flatMap(({ shown }) => shown);
  const file = existsSync(path) ? new SourceFile(path) : undefined;
  if (file?.text.match(sign)) return {};
  if (!file || edits.some(({ at }) => file.text.search(at) < 0))
    return {
      notes: [
        `${path} is not as create-app leaves it, so add this yourself, as the plugin's README shows: ${added.map(line => line.trim()).join(' ')}`,
      ],
    };
  const text = edits.reduce(
    (done, { at, to }) => done.replace(at, to),
    file.text,
  );
  return {
    changes: file.changeTo(
      text,
      added.map(line => `+ ${line}`),
    ),
  };
}
