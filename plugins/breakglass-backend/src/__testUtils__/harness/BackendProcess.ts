import { withOwnServer } from './oneProcess';
import { coreServices } from '@backstage/backend-plugin-api';
import { metricsServiceRef } from '@backstage/backend-plugin-api/alpha';
import { mockServices, startTestBackend } from '@backstage/backend-test-utils';
import type { Knex } from 'knex';
import { generateKeyPairSync } from 'node:crypto';
import { clockServiceRef } from '../../clock';
import { breakglassPlugin } from '../../plugin';
import { configOf, providing } from '../backstage';
import { FakeMetrics } from './FakeMetrics';
import { FakeScheduler } from './FakeScheduler';
import { Link } from './Link';
import type { World } from './world';

const anchorKey = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .toString();

/** One life of a backend: the real plugin, and every connection that it has to the world. */
export class BackendProcess {
  readonly metrics = new FakeMetrics();
  readonly scheduler = new FakeScheduler();
  /** By the name of the service. Browsers come in by `portal`. */
  readonly links: Record<string, Link> = {};
  db: Knex;

  private backend: { port: number; stop(): Promise<void> };
  private isDead = false;
  private frozen: PromiseWithResolvers<void> | undefined;
  private trap: { words: string[]; spring(): void } | undefined;

  constructor(private readonly world: World) {}

  async start(): Promise<void> {
    const { world, links } = this;
    for (const name of ['cluster', 'store', 'rekor', 'webhook'])
      links[name] = await world[name].link();
    if (world.database.isRemote) links.database = await world.database.link();
    this.db = world.database.connect(sql => this.gate(sql), links.database);

    this.backend = await withOwnServer(() =>
      startTestBackend({
        features: [
          breakglassPlugin,
          ...world.backstage.features,
          ...world.features,
          configOf(links.cluster.url, this.settings),
          mockServices.database.factory({ knex: this.db }),
          mockServices.rootLogger.factory({
            level: process.env.LOG_LEVEL ?? 'none',
          }),
          providing(clockServiceRef, world.clock.now),
          providing(coreServices.scheduler, this.scheduler),
          providing(metricsServiceRef, this.metrics),
        ],
      }),
    );
    links.portal = await Link.to(this.backend.port);
  }

  /** From now on nothing that it does has an effect. It is stopped only to be rid of its timers. */
  async kill(): Promise<void> {
    this.isDead = true;
    this.cutLinks();
    this.frozen?.resolve();
    await this.stop();
  }

  async stop(): Promise<void> {
    this.scheduler.stop();
    await this.backend?.stop();
    this.isDead = true;
    await this.db.destroy();
  }

  freeze(): void {
    this.frozen ??= Promise.withResolvers();
    Object.values(this.links).forEach(link => link.hold());
  }

  thaw(): void {
    Object.values(this.links).forEach(link => link.release());
    this.frozen?.resolve();
    this.frozen = undefined;
  }

  freezeBefore(words: string[]): Promise<void> {
    return new Promise(spring => (this.trap = { words, spring }));
  }

  close(): void {
    Object.values(this.links).forEach(link => link.close());
  }

  private cutLinks(): void {
    for (const [name, link] of Object.entries(this.links)) {
      this.world[name]?.unlink(link);
      link.cut();
    }
  }

  private async gate(statement = ''): Promise<void> {
    if (this.trap?.words.every(word => statement.includes(word))) {
      this.freeze();
      this.trap.spring();
      this.trap = undefined;
    }
    await this.frozen?.promise;
    if (this.isDead) throw new Error('The backend is dead');
  }

  private get settings() {
    const { links, world } = this;
    const { secret } = world.webhook;
    const { limits, ...others } = world.settings;
    return {
      recordings: { endpoint: links.store.url, accessKey: 'a', secretKey: 'b' },
      anchor: { key: anchorKey, rekorUrl: links.rekor.url },
      webhook: { url: `${links.webhook.url}/alerts`, secret },
      auditWebhook: { url: `${links.webhook.url}/audit`, secret },
      // Tests poll.
      limits: { callsPerMinute: 1_000_000, ...limits },
      ...others,
    };
  }
}
