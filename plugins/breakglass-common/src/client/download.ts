import { failureOf, isPassing } from '../errors';
import { brokeOff } from './answers';
import type { BreakglassClient, FilePlace } from './BreakglassClient';
import { sleep } from './sleep';

/** Where a download's bytes go. */
export interface FileSink {
  /** What it holds from an earlier try. */
  held?: FilePlace;
  /** Called for each answer. It must drop what it holds from `offset` on. */
  begin(from: FilePlace): Promise<void>;
  write(chunk: Uint8Array): Promise<void>;
}

export interface DownloadProgress {
  received: number;
  size: number;
  /** Why nothing is coming, while it tries again. */
  problem?: string;
}

/** A pod that resumes another session's download first reads the file up to that place. */
const silenceMs = 60_000;
/** Without a byte gained. The session would not wait longer for a client either. */
const patienceMs = 120_000;

/** Fetches a file from a session's pod, and resumes after each break. It answers the file's size. */
export async function download(
  client: Pick<BreakglassClient, 'podFile'>,
  { id, path }: { id: string; path: string },
  sink: FileSink,
  {
    signal,
    onProgress,
  }: { signal: AbortSignal; onProgress(progress: DownloadProgress): void },
): Promise<number> {
  let place = sink.held;
  let size = 0;
  let furthest = 0;
  let gainedAt = Date.now();

  async function attempt(stalled: AbortController): Promise<void> {
    let watchdog = setTimeout(() => stalled.abort(), silenceMs);
    try {
      const either = AbortSignal.any([signal, stalled.signal]);
      const { chunks, ...file } = await client.podFile(id, path, place, either);
      const at = (place = { version: file.version, offset: file.offset });
      size = file.size;
      await sink.begin({ ...at });
      onProgress({ received: at.offset, size });
      for await (const chunk of chunks) {
        clearTimeout(watchdog);
        await sink.write(chunk);
        watchdog = setTimeout(() => stalled.abort(), silenceMs);
        at.offset += chunk.length;
        if (at.offset > furthest)
          [furthest, gainedAt] = [at.offset, Date.now()];
        onProgress({ received: at.offset, size });
      }
      if (at.offset !== size) brokeOff();
    } finally {
      clearTimeout(watchdog);
      stalled.abort();
    }
  }

  for (let wait = 250; ; wait = Math.min(2 * wait, 4000)) {
    try {
      await attempt(new AbortController());
      return size;
    } catch (error) {
      signal.throwIfAborted();
      const failure = failureOf(error);
      const hasBegun = furthest > 0;
      if (failure.code === 'bad-range' && place) {
        // All of it had come, but nothing said so.
        place = undefined;
        continue;
      }
      // The attempt that broke may still count as running in the pod.
      const isWorthIt = isPassing(failure) || failure.code === 'busy';
      if (!hasBegun || !isWorthIt || Date.now() - gainedAt > patienceMs)
        throw error;
      onProgress({
        received: place?.offset ?? 0,
        size,
        problem: failure.message,
      });
      await sleep(wait, signal);
    }
  }
}
