import fc from 'fast-check';
import { BreakglassError } from '../errors';
import { download } from './download';

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

const away = new BreakglassError('portal-unavailable', 'It is away.');

/** Each step is what one attempt meets: so many bytes before a break, a refusal, or a new version of the file. */
async function fetchThrough(first, steps) {
  let file = { version: 'a', content: first };
  const podFile = jest.fn(async (_id, _path, from) => {
    const step = steps.shift() ?? Infinity;
    if (step instanceof Error) throw step;
    if (Array.isArray(step))
      file = { version: `${file.version}b`, content: step };
    const { version, content } = file;
    const offset = from?.version === version ? from.offset : 0;
    async function* chunks() {
      const rest = content.slice(offset, offset + (Number(step) || Infinity));
      for (const byte of rest) yield Uint8Array.of(byte);
    }
    return { version, size: content.length, offset, chunks: chunks() };
  });
  const kept = [];
  const sink = {
    begin: async ({ offset }) => void (kept.length = offset),
    write: async chunk => void kept.push(...chunk),
  };
  const { signal } = new AbortController();
  const outcome = download({ podFile }, {}, sink, {
    signal,
    onProgress() {},
  }).catch(error => error);
  await jest.runAllTimersAsync();
  return { outcome: await outcome, kept, content: file.content, podFile };
}

it('gives one whole version of the file, wherever it breaks and whenever that changes', async () => {
  const content = fc.array(fc.nat(255), { minLength: 2, maxLength: 20 });
  const step = fc.oneof(
    fc.integer({ min: 1, max: 5 }),
    fc.constant(away),
    content,
  );
  await fc.assert(
    fc.asyncProperty(content, fc.array(step), async (first, steps) => {
      const result = await fetchThrough(first, [1, ...steps]);
      expect(result.kept).toEqual(result.content);
      expect(result.outcome).toBe(result.content.length);
    }),
    { seed: 1 },
  );
});

it('does not wait out a refusal, or a portal that never answered', async () => {
  const refusal = new BreakglassError('wrong-state', 'It has ended.');
  expect((await fetchThrough([1, 2], [1, refusal])).outcome).toBe(refusal);
  expect((await fetchThrough([1, 2], [away])).outcome).toBe(away);
});

it('gives up after two minutes without a byte', async () => {
  const { outcome, podFile } = await fetchThrough(
    [1, 2],
    [1, ...Array(100).fill(away)],
  );
  expect(outcome).toBe(away);
  expect(podFile.mock.calls.length).toBeGreaterThan(30);
});
