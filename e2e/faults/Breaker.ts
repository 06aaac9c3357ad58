import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';

/** Stands between a backend and a service on the lab's loopback, and resets connections when told to. */
export class Breaker {
  private resets = 0;

  /** Answers its own port. */
  async listen(servicePort: number): Promise<number> {
    const server = createServer(client => {
      const service = connect(servicePort, '127.0.0.1');
      client.on('data', chunk => {
        if (this.resets > 0) {
          this.resets--;
          client.resetAndDestroy();
        } else service.write(chunk);
      });
      service.pipe(client);
      for (const socket of [client, service])
        socket
          .setNoDelay()
          .on('error', () => {})
          .on('close', () => [client, service].forEach(end => end.destroy()));
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    return (server.address() as AddressInfo).port;
  }

  /** Resets this many of the connections on which the backend next writes. */
  resetNext(count: number): void {
    this.resets = count;
  }
}
