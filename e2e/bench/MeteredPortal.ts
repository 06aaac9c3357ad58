import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { claimPort } from 'lab';
import { WebSocket } from 'ws';
import {
  type OwnPortal,
  type PortalOptions,
  startPortal,
} from '../support/portal.ts';

export type Database = NonNullable<PortalOptions['database']>;

const MiB = 1024 * 1024;

/** A portal that runs as a real one does, with everything on, and whose memory can be read. */
export class MeteredPortal implements OwnPortal {
  readonly name: string;
  readonly url: string;
  readonly log: string;
  readonly backend: OwnPortal['backend'];
  readonly database: Database;
  private readonly inspectorPort: number;

  static async start(
    database: Database,
    config?: object,
  ): Promise<MeteredPortal> {
    const inspectorPort = claimPort();
    const portal = await startPortal({
      database,
      config,
      env: {
        NODE_OPTIONS: `--inspect=127.0.0.1:${inspectorPort}`,
        LAB_METRICS_PORT: `${claimPort()}`,
      },
      pages: true,
      unbundled: true,
    });
    const metered = new MeteredPortal(portal, database, inspectorPort);
    // V8 gives a new process more room for garbage than one that has run for a while.
    await metered.heldMiB();
    return metered;
  }

  private constructor(
    portal: OwnPortal,
    database: Database,
    inspectorPort: number,
  ) {
    this.name = portal.name;
    this.url = portal.url;
    this.log = portal.log;
    this.backend = portal.backend;
    this.database = database;
    this.inspectorPort = inspectorPort;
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
    const proc = `/proc/${this.backend.pid}`;
    writeFileSync(`${proc}/clear_refs`, '5');
    await work();
    return (
      Number(
        /VmHWM:\s*(\d+)/.exec(readFileSync(`${proc}/status`, 'utf8'))![1],
      ) / 1024
    );
  }
}
