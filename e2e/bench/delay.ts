// A network's round trip, as a TCP proxy on a thread of its own. This module is also the thread's entry.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { parentPort, Worker, workerData } from 'node:worker_threads';

const host = '127.0.0.1';

/** Answers a port that leads to this one, `ms` further away. Only a connection's own handshake is not delayed. */
export async function delayed(port: number, ms: number): Promise<number> {
  const worker = new Worker(import.meta.filename, { workerData: { port, ms } });
  const [ownPort] = await once(worker, 'message');
  worker.unref();
  return ownPort;
}

if (parentPort) {
  const { port, ms } = workerData;
  const server = createServer({ noDelay: true }, near => {
    const far = connect({ host, port, noDelay: true });
    // All on the way there, which takes one timer a round trip.
    near
      .on('data', chunk => setTimeout(() => far.write(chunk), ms))
      .on('close', () => setTimeout(() => far.destroySoon(), ms));
    far.pipe(near);
    near.on('error', () => {});
    far.on('error', () => near.destroy());
  });
  server.listen(0, host, () =>
    parentPort!.postMessage((server.address() as AddressInfo).port),
  );
}
