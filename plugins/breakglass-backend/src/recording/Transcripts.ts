import { BreakglassError } from '@tower/plugin-breakglass-common/internal';
import { noteHandled } from './garbage';
import type { Block } from './Transcriber';
import { TranscriberWorker } from './TranscriberWorker';

const mostJobs = 16;
/** The text of one question is in memory all at once. */
const chunkBytes = 64 * 1024;

/** The recording itself is at fault, as far as can be told. */
export class TranscriptError extends BreakglassError {
  constructor() {
    super(
      'internal',
      'The transcript could not be made. The recording itself can still be played.',
    );
  }
}

/** Turns casts into text on another thread, so that no open terminal waits for it. */
export class Transcripts {
  private shared: TranscriberWorker | undefined;
  private readonly own = new Set<TranscriberWorker>();
  private isClosed = false;
  private jobs = 0;
  private running = 0;

  /**
   * Casts share a thread. If it dies, each is read again on a thread of its own, so only the
   * one at fault fails. For that, `cast` must start from its first byte each time it is iterated.
   */
  async *of(cast: AsyncIterable<Buffer>): AsyncGenerator<Block[], void> {
    if (this.running >= mostJobs)
      throw new BreakglassError(
        'rate-limited',
        `The portal makes ${mostJobs} transcripts at a time. Try again shortly.`,
      );
    this.running++;
    const given = { bytes: 0 };
    let own: TranscriberWorker | undefined;
    try {
      if (!this.shared?.isAlive) this.shared = this.start();
      if (yield* this.run(this.shared, cast, given)) return;
      this.own.add((own = this.start()));
      if (!(yield* this.run(own, cast, given))) throw new TranscriptError();
    } finally {
      this.running--;
      if (own) this.own.delete(own);
      await own?.stop();
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([this.shared, ...this.own].map(each => each?.stop()));
  }

  private start(): TranscriberWorker {
    if (this.isClosed)
      throw new BreakglassError(
        'portal-unavailable',
        'The portal is stopping. Try again shortly.',
      );
    return new TranscriberWorker();
  }

  /** Gives the text that follows what was `given`. Answers false if the thread died. */
  private async *run(
    worker: TranscriberWorker,
    cast: AsyncIterable<Buffer>,
    given: { bytes: number },
  ): AsyncGenerator<Block[], boolean> {
    const job = ++this.jobs;
    try {
      for await (const { chunk, end } of chunksOf(cast, given.bytes)) {
        const answer = await worker.ask({ job, chunk });
        if (!answer) return false;
        if ('failed' in answer) throw new TranscriptError();
        if (end <= given.bytes) continue;
        given.bytes = end;
        yield answer.blocks;
      }
      return true;
    } finally {
      worker.forget(job);
    }
  }
}

/** One of them ends at `cut`. The last is no chunk, which ends the job. */
async function* chunksOf(cast: AsyncIterable<Buffer>, cut: number) {
  let end = 0;
  for await (const bytes of cast)
    for (let at = 0; at < bytes.length;) {
      const most = end < cut ? Math.min(cut - end, chunkBytes) : chunkBytes;
      // A copy, since a view would take its whole buffer across.
      const chunk = new Uint8Array(bytes.subarray(at, at + most));
      noteHandled(chunk.length);
      at += chunk.length;
      end += chunk.length;
      yield { chunk, end };
    }
  yield { chunk: undefined, end: Infinity };
}
