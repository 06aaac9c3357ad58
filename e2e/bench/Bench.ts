import type { SessionRequest } from '@tower/plugin-breakglass-common/internal';
import { BUSYBOX_IMAGE } from 'lab';
import { Client, requestFor } from '../api/Client.ts';
import { createApp, type TestApp } from '../support/app.ts';
import { type Database, MeteredPortal } from './MeteredPortal.ts';
import { startOurs, type Tty } from './ttys.ts';

export type { Database };

export interface BenchOptions {
  /** How many more owners the app has, and a pod for each. */
  crowd?: number;
  /** Merged over the portal's configuration. */
  config?: object;
}

/** It requests nothing. A small node has no room for a crowd of the demo app's pods, or of copies. */
const smallPod = {
  containers: [
    { name: 'web', image: BUSYBOX_IMAGE, command: ['sleep', '36000'] },
  ],
  terminationGracePeriodSeconds: 1,
};

/** A portal of its own with everything on, and an app in it. */
export class Bench {
  readonly portal: MeteredPortal;
  readonly app: TestApp;
  owner: Client;
  /** For each `kubectl` that is a baseline. */
  kubectlFlags = '';

  static async open(
    database: Database,
    { crowd = 0, config }: BenchOptions = {},
  ): Promise<Bench> {
    const portal = await MeteredPortal.start(database, config);
    return new Bench(
      portal,
      await createApp({
        portal,
        crowd,
        ...(crowd > 0 && { replicas: crowd, podSpec: smallPod }),
      }),
    );
  }

  private constructor(portal: MeteredPortal, app: TestApp) {
    this.portal = portal;
    this.app = app;
    this.owner = new Client(app.owner, portal);
  }

  async request(
    choices: Partial<SessionRequest> = {},
    client = this.owner,
  ): Promise<string> {
    return (await client.post('/sessions', requestFor(this.app, choices))).id;
  }

  async shell(
    client = this.owner,
    choices: Partial<SessionRequest> = {},
  ): Promise<{ id: string; tty: Tty }> {
    const id = await this.request(choices, client);
    const tty = await startOurs(client, id);
    await tty.prompt();
    return { id, tty };
  }

  async close(): Promise<void> {
    await this.portal.backend.kill();
    await this.app.remove();
  }
}
