// A download is decrypted twice, and leaves three times its size in garbage. On the main thread, each collection of
// that would go through all of the portal's heap, and hold up every terminal.
import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { on } from 'node:events';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Opened } from './channel/frames';
import {
  endOfFile,
  thread,
  type DownloadJob,
  type Opening,
} from './downloadThread';
import { UpgradeRefused } from './podSocket';

export interface DownloadStream extends Opened {
  /** Each is valid until the next is asked for. After a failure they stop short of the size. */
  chunks: AsyncIterable<Uint8Array>;
  close(): void;
}

let worker: Worker | undefined;

function startWorker(): Worker {
  const started = new Worker(thread.file, { workerData: thread.name });
  // Its exit follows, which closes the port of each download.
  started.on('error', () => {}).on('exit', () => (worker = undefined));
  started.unref();
  return started;
}

/** It throws if the pod was not reached, and answers the supervisor's refusal, which to ask again would not change. */
export async function openDownload(
  job: DownloadJob,
): Promise<DownloadStream | BreakglassError> {
  const { port1: port, port2: main } = new MessageChannel();
  const messages = on(port, 'message', { close: ['close'] });
  const { agent, ...options } = job.pod.options;
  worker ??= startWorker();
  worker.postMessage({ main, job: { ...job, pod: { ...job.pod, options } } }, [
    main,
  ]);

  const [opening = { unreached: 'its thread has stopped' }]: Opening[] =
    (await messages.next()).value ?? [];
  if (!('opened' in opening)) port.close();
  if ('refused' in opening)
    return new BreakglassError(opening.refused.code, opening.refused.message);
  if ('unreached' in opening)
    throw opening.status
      ? new UpgradeRefused(opening.status, opening.unreached)
      : new Error(opening.unreached);

  async function* chunks() {
    for await (const [chunk] of messages) {
      if (chunk === endOfFile) return;
      yield chunk as Uint8Array;
      port.postMessage(chunk.buffer, [chunk.buffer]);
    }
  }
  return { ...opening.opened, chunks: chunks(), close: () => port.close() };
}
