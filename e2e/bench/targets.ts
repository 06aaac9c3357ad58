import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Targets } from '@tower/plugin-breakglass-common/internal';
import { dump } from 'js-yaml';
import {
  addLocation,
  catalogUrl,
  claimPort,
  startControlPlane,
  waitForEntities,
} from 'lab';
import { Client } from '../api/Client.ts';
import { signInAccount } from '../support/app.ts';
import { deploy, install, podsEach } from '../support/estate.ts';
import { kubectl } from '../support/kubectl.ts';
import { startPortal } from '../support/portal.ts';
import type { Database } from './Bench.ts';
import { compare, type Figure, interleave, timed } from './figures.ts';

const sizes = { small: 100, large: 1000 };
type App = keyof typeof sizes;

const tabs = 30;
/** As the pages poll. Six rounds are as long as a cicd.yaml is remembered. */
const pollMs = 20_000;
const rounds = 6;
/** How far the browsers' clocks are apart. */
const skewMs = 2000;

export async function targets(database: Database): Promise<Figure[]> {
  const { addApp, list, counts, close } = await openWorld(database);
  const fresh = (app: App) => () => timed(() => list(app, '&fresh=true'));
  const shared = (app: App) => async () => {
    await list(app);
    return timed(() => list(app));
  };

  async function callsOf(open: number) {
    const before = await counts();
    for (let round = 0; round < rounds; round++)
      await Promise.all([
        sleep(pollMs),
        ...Array.from({ length: open }, (_, tab) =>
          sleep((tab / open) * skewMs).then(() => list('large')),
        ),
      ]);
    return (await counts()).map((count, at) => count - before[at]);
  }

  async function countCalls(): Promise<Figure[]> {
    const [one, many] = [await callsOf(1), await callsOf(tabs)];
    return ['Lists of the API server', 'Reads of the source host'].map(
      (calls, at) =>
        compare(
          `${calls} by ${tabs} tabs in two minutes, on ${sizes.large} namespaces`,
          'calls',
          'one tab',
          [[many[at]], [one[at]]],
          { atMost: 2 },
        ),
    );
  }

  try {
    await addApp('small');
    const [smallAlone] = await interleave(9, fresh('small'), async () => 0);
    await addApp('large');
    // No database has a part in these.
    const calls = database === 'sqlite' ? await countCalls() : [];
    const cold = await interleave(9, fresh('large'), fresh('small'));
    const warm = await interleave(25, shared('large'), shared('small'));

    const measure = `GET /targets for ${sizes.large} namespaces of ${podsEach} pods`;
    const small = `${sizes.small} namespaces`;
    return [
      compare(`${measure}, shared`, 'ms', small, warm, { atMost: 5 }),
      compare(`${measure}, read afresh`, 'ms', small, cold, { atMost: 5 }),
      compare(`${measure}, read afresh`, 'ms', `${small} alone in a cluster`, [
        cold[0],
        smallAlone,
      ]),
      ...calls,
    ];
  } finally {
    await close();
  }
}

/** Serves the two components and their cicd.yaml, and counts the reads of that. */
async function startSourceHost() {
  const components = Object.keys(sizes).map(name => ({
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'Component',
    metadata: { name },
    spec: { type: 'service', lifecycle: 'production', owner: 'admins' },
  }));
  let reads = 0;
  const port = claimPort();
  const server = createServer(({ url }, response) => {
    if (url === '/catalog-info.yaml') {
      response.end(components.map(each => dump(each)).join('---\n'));
    } else {
      reads++;
      response.end('environments: { prod: flight }');
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { host: `127.0.0.1:${port}`, reads: () => reads, server };
}

/** By the API server's own count, which includes the portal's check for drift. */
async function listsServed(kubeconfig: string): Promise<number> {
  const metrics = await kubectl(['get', '--raw=/metrics'], { kubeconfig });
  const counters = metrics.matchAll(
    /^apiserver_request_total\{.*resource="(?:namespaces|pods|networkpolicies)".*verb="LIST".*\} (\S+)$/gm,
  );
  return [...counters].reduce((sum, [, count]) => sum + Number(count), 0);
}

/** A portal on a cluster with no node. */
async function openWorld(database: Database) {
  const source = await startSourceHost();
  const cluster = await startControlPlane('1.34');
  const { kubeconfig } = cluster;
  const lab = { tokenFile: null, kubeconfig: await install(kubeconfig) };
  const portal = await startPortal({
    database,
    config: {
      backend: {
        reading: {
          allow: [{ host: new URL(catalogUrl).host }, { host: source.host }],
        },
      },
      glidepath: { breakglass: { clusters: { lab } } },
    },
  });
  await addLocation(portal.url, `http://${source.host}/catalog-info.yaml`);
  await waitForEntities(
    portal.url,
    Object.keys(sizes).map(name => `component:default/${name}`),
  );
  const client = new Client(await signInAccount('admin', portal), portal);

  return {
    addApp: (app: App) =>
      deploy(
        Array.from({ length: sizes[app] }, (_, at) => `${app}-${at}`),
        kubeconfig,
        { 'hangar.io/app': app, 'hangar.io/env': 'prod' },
      ),
    async list(app: App, query = ''): Promise<void> {
      const { environments, unreachable } = await client.get<Targets>(
        `/targets?entityRef=${app}${query}`,
      );
      const { length } = environments.flatMap(({ pods }) => pods);
      if (length !== sizes[app] * podsEach)
        throw new Error(
          `${app} has ${length} pods. ${unreachable[0]?.message ?? ''}`,
        );
    },
    counts: async () => [await listsServed(kubeconfig), source.reads()],
    async close() {
      await Promise.all([portal.backend.kill(), cluster.stop()]);
      source.server.close().closeAllConnections();
    },
  };
}
