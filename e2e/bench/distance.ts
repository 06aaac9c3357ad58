import { localUrl, ports } from 'lab';
import { Client } from '../api/Client.ts';
import { Bench } from './Bench.ts';
import { delayed } from './delay.ts';
import type { Figure } from './figures.ts';
import { relay, starts } from './terminal.ts';

const roundTripMs = { database: 2, browser: 30 };

/** The same comparisons with a network between the parts. kubectl is as far from the cluster as the browser is from the portal. */
export async function distance(): Promise<Figure[]> {
  const port = await delayed(ports.postgres, roundTripMs.database);
  const bench = await Bench.open('postgres', {
    config: { backend: { database: { connection: { port } } } },
  });
  try {
    const { app, portal } = bench;
    const [toPortal, toCluster] = await Promise.all(
      [Number(new URL(portal.url).port), ports.apiServer].map(near =>
        delayed(near, roundTripMs.browser),
      ),
    );
    bench.owner = new Client(app.owner, { ...portal, url: localUrl(toPortal) });
    bench.kubectlFlags = `--server=https://127.0.0.1:${toCluster}`;
    const figures = [...(await starts(bench)), ...(await relay(bench, 100))];
    // The targets are for parts that are side by side.
    return figures.map(({ target, met, ...figure }) => ({
      ...figure,
      measure: `${figure.measure}, at a distance`,
    }));
  } finally {
    await bench.close();
  }
}
