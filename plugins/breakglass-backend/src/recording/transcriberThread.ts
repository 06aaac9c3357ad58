// The far side of `TranscriberWorker`. This module is also the thread's entry, which gives it a path in any build.
import { StringDecoder } from 'node:string_decoder';
import { parentPort, workerData } from 'node:worker_threads';
import { Transcriber, type Block } from './Transcriber';

export const thread = { file: __filename, name: 'breakglass-transcriber' };

/** With no chunk, the cast has ended. */
export interface Question {
  job: number;
  chunk?: Uint8Array;
}
export type Answer = { job: number } & ({ blocks: Block[] } | { failed: true });

class Job {
  private readonly decoder = new StringDecoder();
  private unfinished = '';
  private transcriber: Transcriber | undefined;

  async read(chunk: Uint8Array): Promise<Block[]> {
    // Only the new text is searched, or a long line would be searched once for each chunk.
    const lines = this.decoder.write(chunk).split('\n');
    lines[0] = this.unfinished + lines[0];
    this.unfinished = lines.pop()!;
    const values = lines.map(line => JSON.parse(line));
    if (!this.transcriber && values.length > 0) {
      const { width, height } = values.shift();
      this.transcriber = new Transcriber(width, height);
    }
    return this.transcriber?.play(values) ?? [];
  }

  finish(): Block[] {
    return this.transcriber?.finish() ?? [];
  }
}

if (workerData === thread.name) {
  const jobs = new Map<number, Job>();
  parentPort!.on('message', async ({ job: id, chunk }: Question) => {
    const job = jobs.get(id) ?? new Job();
    if (chunk) jobs.set(id, job);
    else jobs.delete(id);
    let answer: Answer;
    try {
      answer = {
        job: id,
        blocks: chunk ? await job.read(chunk) : job.finish(),
      };
    } catch {
      // A parser's message would quote the recording.
      answer = { job: id, failed: true };
    }
    parentPort!.postMessage(answer);
  });
}
