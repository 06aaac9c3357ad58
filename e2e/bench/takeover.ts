import { randomBytes } from 'node:crypto';
import { Client, requestFor } from '../api/Client.ts';
import { createApp, signInAccount } from '../support/app.ts';
import { startPortal } from '../support/portal.ts';
import { alone, type Figure, timed } from './figures.ts';
import { attachOurs, startOurs } from './ttys.ts';

/** From the owner's SIGKILL until a browser that reconnects to the other replica has stopped the stream with Ctrl-C. */
export async function takeover(): Promise<Figure[]> {
  const prefix = `replicas_${randomBytes(4).toString('hex')}_`;
  const replica = () =>
    startPortal({
      database: 'postgres',
      unbundled: true,
      config: { backend: { database: { prefix } } },
    });
  const portals = [await replica(), await replica()];
  const app = await createApp({ portal: portals[0] });
  try {
    const clients = await Promise.all(
      portals.map(
        async portal =>
          new Client(await signInAccount(app.owner.name, portal), portal),
      ),
    );
    const { id } = await clients[0].post('/sessions', requestFor(app));
    const tty = await startOurs(clients[0], id);
    await tty.prompt();

    const pauses: number[] = [];
    for (let round = 0; round < 5; round++) {
      const { backend } = portals[round % 2];
      tty.type('while sleep 0.01; do echo streaming; done\r');
      await tty.shows(/streaming\r\n/);
      const pause = await timed(async () => {
        await backend.kill();
        await attachOurs(clients[(round + 1) % 2], id, tty);
        tty.type('\x03');
        await tty.prompt();
      });
      pauses.push(pause);
      await backend.start();
    }
    await tty.close();
    return [alone('Pause when the owning replica is killed', 'ms', pauses)];
  } finally {
    await Promise.all(portals.map(({ backend }) => backend.kill()));
    await app.remove();
  }
}
