// The far side of `downloads.ts`. This module is also the thread's entry, which gives it a path in any build.
import {
  failureOf,
  messageOf,
  type Failure,
} from '@tower/plugin-breakglass-common/internal';
import { HttpProxyAgent, HttpsProxyAgent } from 'hpagent';
import type { Duplex } from 'node:stream';
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { SocksProxyAgent } from 'socks-proxy-agent';
import type { Opened } from './channel/frames';
import { openTransfer, type Peer } from './channel/transfer';
import { UpgradeRefused, type PodAddress } from './podSocket';
import { portForward } from './portForward';

export const thread = { file: __filename, name: 'breakglass-downloads' };

export interface DownloadJob {
  pod: PodAddress;
  port: number;
  peer: Peer;
  file: { path: string; offset?: number; version?: string };
}

export type Opening =
  | { opened: Opened }
  /** By the supervisor. */
  | { refused: Failure }
  /** With a status, the API server's answer. */
  | { unreached: string; status?: number };

/** After the opening, each message is a view of a slab, which must be sent back. The last is this. */
export const endOfFile = 'end';

const slabs = { count: 4, bytes: 512 * 1024 };

/** An agent cannot be sent to a thread, so this makes the one that the client library would. */
function withAgent(pod: PodAddress): PodAddress {
  const { url, options, proxyUrl: proxy } = pod;
  if (!proxy) return pod;
  const Agent = url.startsWith('https') ? HttpsProxyAgent : HttpProxyAgent;
  const agent = proxy.startsWith('socks')
    ? new SocksProxyAgent(proxy)
    : new Agent({ proxy });
  return { url, options: { ...options, agent } };
}

async function serve(main: MessagePort, job: DownloadJob): Promise<void> {
  const tell = (opening: Opening) => main.postMessage(opening);
  let pipe: Duplex | undefined;
  let isDropped = false;
  main.on('close', () => {
    isDropped = true;
    pipe?.destroy();
  });
  try {
    pipe = await portForward(withAgent(job.pod), job.port);
    if (isDropped) pipe.destroy();
    const request = { kind: 'download', ...job.file } as const;
    const { socket, ...opened } = await openTransfer(pipe, job.peer, request);
    tell({ opened });
    pump(socket, main);
  } catch (error) {
    const status = error instanceof UpgradeRefused ? error.status : undefined;
    tell(
      pipe
        ? { refused: failureOf(error) }
        : { unreached: messageOf(error), status },
    );
  }
}

function pump(socket: Duplex, main: MessagePort): void {
  const free: ArrayBuffer[] = Array.from(
    { length: slabs.count },
    () => new ArrayBuffer(slabs.bytes),
  );
  let filled = 0;
  function send() {
    if (filled === 0) return;
    const slab = free.shift()!;
    main.postMessage(new Uint8Array(slab, 0, filled), [slab]);
    filled = 0;
    if (free.length === 0) socket.pause();
  }
  // So that a slow file still shows its progress.
  const ticks = setInterval(send, 250);
  main.on('message', (slab: ArrayBuffer) => {
    free.push(slab);
    socket.resume();
  });
  socket.on('data', (chunk: Buffer) => {
    const copied = chunk.copy(new Uint8Array(free[0]), filled);
    filled += copied;
    if (filled === slabs.bytes) send();
    if (copied < chunk.length) socket.unshift(chunk.subarray(copied));
  });
  // Whoever reads knows the length, and so whether all has come.
  for (const event of ['end', 'close'])
    socket.once(event, () => {
      clearInterval(ticks);
      send();
      main.postMessage(endOfFile);
    });
}

if (workerData === thread.name)
  parentPort!.on('message', ({ main, job }) => void serve(main, job));
