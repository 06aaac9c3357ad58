import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { localUrl, ports } from '../addresses.ts';
import { pki } from '../cluster/pki.ts';
import { identityTokenFile } from '../cluster/provision.ts';
import { backendBuild, frontendBuild } from '../install/builds.ts';
import { inCheckout, inRun } from '../paths.ts';
import { answers } from '../process/probes.ts';
import type { ServiceSpec } from '../process/Service.ts';
import {
  anchorSettings,
  storeKey,
  tunnelKubeconfig,
} from '../sandbox/inside.ts';
import { readState, type Settings } from '../sandbox/state.ts';
import { BUCKET, TEST_BUCKET } from '../store.ts';
import { READINESS } from './roundRobin.ts';

export interface PortalLayout {
  /** Names its databases. */
  name: string;
  port: number;
  database: Settings['database'];
  /** By default, the one that tests' own portals share. */
  bucket?: string;
  /** Merged over app-config.yaml. */
  config?: object;
  env?: NodeJS.ProcessEnv;
  /** Also serves the frontend, which makes its start slower. */
  pages?: boolean;
  /** Loads each library from node_modules, as a real portal does. It starts slowly. */
  unbundled?: boolean;
}

export function labPortal(): PortalLayout {
  const { portalPort, database } = readState();
  return {
    name: 'portal',
    port: portalPort,
    database,
    bucket: BUCKET,
    pages: true,
  };
}

function databaseConfig({ name, database }: PortalLayout) {
  return database === 'sqlite'
    ? { client: 'better-sqlite3', connection: { directory: inRun(name) } }
    : {
        client: 'pg',
        prefix: `${name.replaceAll('-', '_')}_`,
        connection: {
          host: '127.0.0.1',
          port: ports.postgres,
          user: 'postgres',
        },
      };
}

/** By default SQLite waits for the disk at each commit, and with it the whole backend. Break-glass chooses for itself. */
function useWriteAheadLogs({ name }: PortalLayout): void {
  for (const plugin of ['auth', 'catalog', 'notifications']) {
    const file = inRun(name, `${plugin}.sqlite`);
    if (existsSync(file)) continue;
    const database = new DatabaseSync(file);
    database.exec('pragma journal_mode = wal');
    database.close();
  }
}

/** The demo portal's backend. A replica listens on a port of its own. */
export function backend(portal: PortalLayout, port = portal.port): ServiceSpec {
  const lab = readState();
  const url = localUrl(portal.port);
  const placement = {
    glidepath: {
      breakglass: {
        recordings: { bucket: portal.bucket ?? TEST_BUCKET },
        clusters: lab.otherCluster && {
          lab: { tokenFile: null, kubeconfig: tunnelKubeconfig },
        },
      },
    },
    app: { baseUrl: url, packageName: frontendBuild.directory },
    backend: {
      baseUrl: url,
      listen: { port },
      database: databaseConfig(portal),
    },
  };
  mkdirSync(inRun(portal.name), { recursive: true });
  if (portal.database === 'sqlite') useWriteAheadLogs(portal);
  const overlays = [placement, portal.config ?? {}].map((overlay, index) => {
    const file = inRun(portal.name, `app-config.${port}.${index}.yaml`);
    writeFileSync(file, JSON.stringify(overlay));
    return file;
  });

  return {
    command: [
      process.execPath,
      ...(portal.unbundled
        ? ['--require=@backstage/cli/config/nodeTransform.cjs', 'src/index.ts']
        : [join(backendBuild.directory, 'backend')]),
      ...[inCheckout('app-config.yaml'), ...overlays].flatMap(file => [
        '--config',
        file,
      ]),
    ],
    cwd: inCheckout('packages/backend'),
    env: {
      ...storeKey(lab),
      ...anchorSettings(lab),
      LAB_APPROVE_URL: localUrl(lab.approvePort),
      LAB_PROVIDER_URL: localUrl(lab.providerPort),
      LAB_OIDC_CLIENT_SECRET: lab.secrets.oidcClient,
      LAB_SESSION_SECRET: lab.secrets.session,
      LAB_SERVICE_TOKEN: lab.secrets.serviceToken,
      LAB_CLUSTER_CA_FILE: pki('ca.crt'),
      LAB_CLUSTER_TOKEN_FILE: identityTokenFile,
      LAB_DEBUG_IMAGE: lab.debugImage,
      LAB_NO_PAGES: portal.pages ? '' : '1',
      // Backstage signs a command line in over plain HTTP only then.
      ...(portal.pages && !portal.unbundled && { NODE_ENV: 'development' }),
      ...portal.env,
    },
    probe: () => answers(`${localUrl(port)}${READINESS}`),
  };
}
