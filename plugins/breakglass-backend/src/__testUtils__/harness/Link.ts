import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';

const host = '127.0.0.1';

/** A TCP proxy on the loopback. Every connection of a backend crosses one, so a test can cut it or hold it. */
export class Link {
  port = 0;

  private readonly server = createServer(socket => this.carry(socket));
  private readonly sockets = new Set<Socket>();
  private isHeld = false;
  private resets = 0;
  /** While a connection to the port is open, the kernel gives the port to nobody else. */
  private reservation: Socket;

  private constructor(
    private readonly target: { host: string; port: number },
  ) {}

  static async to(port: number, targetHost = host): Promise<Link> {
    const link = new Link({ host: targetHost, port });
    await link.restore();
    link.port = link.server.address().port;
    const reserved = once(link.server, 'connection');
    link.reservation = connect(link.port, host).on('error', () => {});
    await reserved;
    return link;
  }

  get url(): string {
    return `http://${host}:${this.port}`;
  }

  /** Drops every connection, and refuses new ones. */
  cut(): void {
    this.server.close();
    this.sockets.forEach(socket => socket.destroy());
  }

  async restore(): Promise<void> {
    if (!this.server.listening)
      await once(this.server.listen(this.port, host), 'listening');
  }

  /** Connections stay open, and nothing crosses them until `release`. */
  hold(): void {
    this.isHeld = true;
    this.sockets.forEach(socket => socket.pause());
  }

  release(): void {
    this.isHeld = false;
    this.sockets.forEach(socket => socket.resume());
  }

  /** Resets this many of the connections on which the near side next writes. */
  resetNext(count: number): void {
    this.resets = count;
  }

  get resetsLeft(): number {
    return this.resets;
  }

  close(): void {
    this.cut();
    this.reservation.destroy();
  }

  private carry(near: Socket): void {
    if (near.remotePort === this.reservation.localPort) {
      near.on('error', () => {}).resume();
      return;
    }
    const far = connect(this.target);
    near.on('data', () => {
      if (this.resets === 0) return;
      this.resets--;
      near.resetAndDestroy();
      far.destroy();
    });
    this.forward(near, far);
    this.forward(far, near);
  }

  private forward(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from
      .setNoDelay()
      .on('data', chunk => to.write(chunk) || from.pause())
      .on('error', () => {})
      .on('close', () => {
        this.sockets.delete(from);
        to.destroySoon();
      });
    to.on('drain', () => this.isHeld || from.resume());
    if (this.isHeld) from.pause();
  }
}
