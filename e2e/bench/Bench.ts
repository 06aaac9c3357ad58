import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import type { SessionRequest } from '@tower/plugin-breakglass-common/internal';
import { BUSYBOX_IMAGE, claimPort } from 'lab';
import { WebSocket } from 'ws';
import { Client, requestFor } from '../api/Client.ts';
import { createApp, type TestApp } from '../support/app.ts';
import {
  type OwnPortal,
  type PortalOptions,
  startPortal,
} from '../support/portal.ts';
import { startOurs, type Tty } from './ttys.ts';

export type Database = NonNullable<PortalOptions['database']>;

const MiB = 1024 * 1024;

/** It requests nothing. A small node has no room for a crowd of the demo app's pods, or of copies. */
const smallPod = {
  containers: [
    { name: 'web', image: BUSYBOX_IMAGE, command: ['sleep', '36000'] },
  ],
  terminationGracePeriodSeconds: 1,
};

/** A portal of its own with everything on, and an app in it. */
export class Bench {
  readonly database: Database;
  readonly portal: OwnPortal;
  readonly app: TestApp;
  readonly owner: Client;
  private readonly inspectorPort: number;

  static async open(database: Database, crowd = 0): Promise<Bench> {
    const inspectorPort = claimPort();
    const env = {
      NODE_OPTIONS: `--inspect=127.0.0.1:${inspectorPort}`,
      LAB_METRICS_PORT: `${claimPort()}`,
    };
    const portal = await startPortal({
      database,
      env,
      pages: true,
      unbundled: true,
    });
    return new Bench(
      database,
      portal,
      await createApp({
        portal,
        crowd,
        ...(crowd > 0 && { replicas: crowd, podSpec: smallPod }),
      }),
      inspectorPort,
    );
  }

  private constructor(
    database: Database,
    portal: OwnPortal,
    app: TestApp,
    inspectorPort: number,
  ) {
    this.database = database;
    this.portal = portal;
    this.app = app;
    this.owner = new Client(app.owner, portal);
    this.inspectorPort = inspectorPort;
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

  /** What the backend's main thread holds after a full collection. */
  async heldMiB(): Promise<number> {
    const targets = await fetch(`http://127.0.0.1:${this.inspectorPort}/json`);
    const [{ webSocketDebuggerUrl }] = (await targets.json()) as Record<
      string,
      string
    >[];
    const socket = new WebSocket(webSocketDebuggerUrl);
    await once(socket, 'open');
    const call = async (method: string, params = {}) => {
      socket.send(JSON.stringify({ id: 1, method, params }));
      return JSON.parse(
        `${await once(socket, 'message').then(([data]) => data)}`,
      ).result;
    };
    await call('HeapProfiler.collectGarbage');
    const { result } = await call('Runtime.evaluate', {
      expression: 'process.memoryUsage()',
      returnByValue: true,
    });
    socket.close();
    return (result.value.heapUsed + result.value.external) / MiB;
  }

  /** The most that the whole process has resident while `work` runs. */
  async peakMiB(work: () => Promise<unknown>): Promise<number> {
    const proc = `/proc/${this.portal.backend.pid}`;
    writeFileSync(`${proc}/clear_refs`, '5');
    await work();
    return (
      Number(
        /VmHWM:\s*(\d+)/.exec(readFileSync(`${proc}/status`, 'utf8'))![1],
      ) / 1024
    );
  }

  async close(): Promise<void> {
    await this.portal.backend.kill();
    await this.app.remove();
  }
}
