import { Worker } from 'node:worker_threads';
import { seconds } from '../clock';
import { thread, type Answer, type Question } from './transcriberThread';

/** For one chunk, which takes milliseconds unless the recording was made to be slow. */
const patience = 60 * seconds;

/** One thread that transcribes, with a cap on its memory and on its silence. */
export class TranscriberWorker {
  isAlive = true;
  private readonly waiting = new Map<number, (answer?: Answer) => void>();
  private readonly worker = new Worker(thread.file, {
    workerData: thread.name,
    resourceLimits: {
      maxOldGenerationSizeMb: 256,
      maxYoungGenerationSizeMb: 8,
    },
  });

  constructor() {
    this.worker.on('message', (answer: Answer) =>
      this.waiting.get(answer.job)?.(answer),
    );
    // Its exit follows.
    this.worker.on('error', () => {});
    this.worker.on('exit', () => {
      this.isAlive = false;
      this.waiting.forEach(settle => settle());
    });
    this.worker.unref();
  }

  /** Answers nothing if the thread has died. */
  async ask(question: Question): Promise<Answer | undefined> {
    if (!this.isAlive) return undefined;
    const timer = setTimeout(() => void this.stop(), patience);
    const answer = await new Promise<Answer | undefined>(resolve => {
      this.waiting.set(question.job, resolve);
      this.worker.postMessage(question);
    });
    clearTimeout(timer);
    this.waiting.delete(question.job);
    return answer;
  }

  forget(job: number): void {
    this.worker.postMessage({ job });
  }

  async stop(): Promise<void> {
    await this.worker.terminate();
  }
}
