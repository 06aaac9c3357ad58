import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Link } from './Link';

/** Something that backends reach over the network, each by a link of its own. */
export abstract class Service {
  private readonly links = new Set<Link>();
  private isDown = false;

  protected abstract newLink(): Promise<Link>;

  async link(): Promise<Link> {
    const link = await this.newLink();
    this.links.add(link);
    if (this.isDown) link.cut();
    return link;
  }

  /** For a backend that has gone: the link stays cut. */
  unlink(link: Link): void {
    this.links.delete(link);
    link.cut();
  }

  /** Drops every connection and refuses new ones. It keeps what it holds. */
  down(): void {
    this.isDown = true;
    this.links.forEach(link => link.cut());
  }

  async up(): Promise<void> {
    this.isDown = false;
    await Promise.all([...this.links].map(link => link.restore()));
  }
}

export interface Call {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: Buffer;
}

export interface Answer {
  status?: number;
  headers?: Record<string, string | number>;
  json?: unknown;
  body?: Buffer | string;
}

export abstract class HttpService extends Service {
  protected readonly server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const { method, headers } = request;
    const url = new URL(request.url, 'http://localhost');
    const answer = await this.answer({ method, url, headers, body });
    response
      .writeHead(answer.status ?? 200, {
        ...(answer.json && { 'content-type': 'application/json' }),
        ...answer.headers,
      })
      .end(answer.body ?? JSON.stringify(answer.json));
  });

  protected abstract answer(call: Call): Answer | Promise<Answer>;

  /** Answers its port. */
  async listen(): Promise<number> {
    if (!this.server.listening)
      await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return this.server.address().port;
  }

  protected async newLink(): Promise<Link> {
    return Link.to(await this.listen());
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
