import { randomBytes } from 'node:crypto';
import type { APIRequestContext, Page } from '@playwright/test';
import {
  backend,
  claimPort,
  localUrl,
  logFile,
  type PortalLayout,
  requireLab,
  Service,
  startPostgres,
  waitForDemoEntities,
} from 'lab';

export interface Portal {
  url: string;
  /** The path of its backend's log. */
  log: string;
}

export interface OwnPortal extends Portal {
  /** Its SQLite files are in the folder of this name in `.lab/run`. */
  name: string;
  /** Has `start`, `stop`, `kill`, `freeze` and `thaw`. The database and tokens outlive each. */
  backend: Service;
}

export type PortalOptions = Partial<
  Pick<PortalLayout, 'config' | 'env' | 'database' | 'pages' | 'unbundled'>
> & {
  /** Runs before the first start, and is given the portal's name. */
  prepare?(name: string): Promise<void>;
};

export const labPortal: Portal = {
  url: localUrl(requireLab().portalPort),
  log: logFile('backend-1'),
};

/** A further portal with its own port and database, on the lab's cluster, provider and store. */
export async function startPortal(
  options: PortalOptions = {},
): Promise<OwnPortal> {
  const name = `portal-${randomBytes(4).toString('hex')}`;
  const layout: PortalLayout = {
    name,
    port: claimPort(),
    database: 'sqlite',
    ...options,
  };
  const portal = {
    name,
    url: localUrl(layout.port),
    log: logFile(name),
    backend: new Service(name, () => backend(layout)),
  };

  if (layout.database === 'postgres') await startPostgres();
  await options.prepare?.(name);
  try {
    await portal.backend.start();
    await waitForDemoEntities(portal.url);
  } catch (error) {
    await portal.backend.kill();
    throw error;
  }
  return portal;
}

/** With no GPU, each frame of a spinner takes processor time from the other tests. */
function stopAnimations() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(
    '*, ::before, ::after { animation: none !important; transition: none !important }',
  );
  document.adoptedStyleSheets.push(sheet);
}

/** Signs in at the provider, so that the app loads only once. */
export async function getCookies(
  request: APIRequestContext,
  user: string | { name: string },
  portal = labPortal,
): Promise<void> {
  const chooser = await request.get(`${portal.url}/api/auth/oidc/start`, {
    params: { env: 'lab', origin: portal.url, scope: 'openid profile email' },
  });
  await request.post(chooser.url(), {
    form: { account: typeof user === 'string' ? user : user.name },
  });
}

/** Leaves the page at `path`. */
export async function signIn(
  page: Page,
  user: string | { name: string },
  { portal = labPortal, path = '/' } = {},
): Promise<void> {
  await page.context().addInitScript(stopAnimations);
  await getCookies(page.context().request, user, portal);
  await page.goto(`${portal.url}${path}`);
  await page
    .getByRole('navigation', { name: 'sidebar nav' })
    .getByRole('link', { name: 'Break-glass' })
    .waitFor();
}
