import type { Person } from '../backstage';
import { BackendProcess } from './BackendProcess';
import { Client } from './Client';
import type { World } from './world';

/** One replica of the portal. It can be started again after it was stopped or killed, and its clients follow it. */
export class Backend {
  private readonly processes: BackendProcess[] = [];

  constructor(private readonly world: World) {}

  private get process(): BackendProcess {
    return this.processes.at(-1);
  }

  get url(): string {
    return `${this.process.links.portal.url}/api/breakglass`;
  }

  get metrics() {
    return this.process.metrics;
  }

  get links() {
    return this.process.links;
  }

  as(person: Person): Client {
    return new Client(this, person);
  }

  async start(): Promise<this> {
    this.processes.push(new BackendProcess(this.world));
    await this.process.start();
    return this;
  }

  /** As on SIGTERM. */
  stop(): Promise<void> {
    return this.process.stop();
  }

  /** As on SIGKILL. */
  kill(): Promise<void> {
    return this.process.kill();
  }

  /** As on SIGSTOP: its connections stay open, and nothing passes until `thaw`. */
  freeze(): void {
    this.process.freeze();
  }

  thaw(): void {
    this.process.thaw();
  }

  /** Freezes it just before it sends the database a statement that holds all these words, in its text or its values. */
  freezeBefore(...words: string[]): Promise<void> {
    return this.process.freezeBefore(words);
  }

  /** Its tasks run by themselves. After this they have all seen the present, so a test can say what did not happen. */
  sweep(): Promise<void> {
    return this.process.scheduler.sweep();
  }

  /** For a trigger that makes the database fail. */
  async sql(statements: string): Promise<void> {
    await this.process.db.raw(statements);
  }

  async close(): Promise<void> {
    await this.kill();
    this.processes.forEach(each => each.close());
  }
}
