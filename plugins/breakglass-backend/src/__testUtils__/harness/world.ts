import type { BackendFeature } from '@backstage/backend-plugin-api';
import { mockBackstage } from '../backstage';
import { Database, type DatabaseKind } from './Database';
import { FakeCluster } from './FakeCluster';
import { FakeRekor } from './FakeRekor';
import { FakeStore } from './FakeStore';
import { FakeWebhook } from './FakeWebhook';
import { TestClock } from './TestClock';

export interface Options {
  database?: DatabaseKind;
  /** What is under `glidepath.breakglass`. */
  settings?: object;
  /** Further plugins and services of each backend. */
  features?: BackendFeature[];
}

/** All that is around the backends, and outlasts them. */
export async function createWorld({
  database = 'SQLite',
  settings = {},
  features = [],
}: Options) {
  const clock = new TestClock();
  return {
    settings,
    features,
    clock,
    backstage: mockBackstage(),
    database: await Database.create(database),
    cluster: new FakeCluster(),
    store: new FakeStore(),
    rekor: new FakeRekor(clock),
    webhook: new FakeWebhook(),
  };
}

export type World = Awaited<ReturnType<typeof createWorld>>;
