import { TranscriptError, Transcripts } from './Transcripts';

// The thread loads TypeScript as a backend that runs from source does, and has little memory.
jest.mock('node:worker_threads', () => {
  const threads = jest.requireActual('node:worker_threads');
  class Worker extends threads.Worker {
    constructor(file, options) {
      super(file, {
        ...options,
        execArgv: ['--require', '@backstage/cli/config/nodeTransform.cjs'],
        resourceLimits: { maxOldGenerationSizeMb: 48 },
      });
    }
  }
  return { ...threads, Worker };
});
jest.setTimeout(120_000);

const header = '{"width":80,"height":24}\n';
const castOf = (...chunks) => chunks.map(chunk => Buffer.from(chunk));

async function textOf(transcript) {
  let text = '';
  for await (const blocks of transcript)
    text += blocks.map(block => block.text).join('');
  return text;
}

const transcripts = new Transcripts();
afterAll(() => transcripts.close());

it('a recording that kills the thread fails alone, and one that was half read goes on from there', async () => {
  const innocent = transcripts.of(
    castOf(`${header}[0,"o","one\\r\\n"]\n[1,"o","t`, 'wo\\r\\n"]\n'),
  );
  expect((await innocent.next()).value).toMatchObject([{ text: 'one\n' }]);

  const endlessLine = Array(2000).fill(Buffer.alloc(64 * 1024, 'x'));
  await expect(
    textOf(transcripts.of([...castOf(header), ...endlessLine])),
  ).rejects.toThrow(TranscriptError);
  expect(await textOf(innocent)).toBe('two\n');
});

it('a line that is no event fails its recording, with no word of it', async () => {
  await expect(
    textOf(transcripts.of(castOf(header, 'hunter2\n'))),
  ).rejects.toThrow(/^The transcript could not be made\. [\w ]+ played\.$/);
});
