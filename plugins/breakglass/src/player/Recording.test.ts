/** @jest-environment node */
import {
  BreakglassError,
  sha256Hex,
} from '@tower/plugin-breakglass-common/internal';
import { Recording } from './Recording';
import { judgeHash } from './verdicts';

const lines = [
  '{"version":2,"width":80,"height":24}\n',
  ...Array.from({ length: 19 }, (_, n) => `[${n + 1},"o","line ${n + 1}"]\n`),
];
const sealed = lines.join('');
const file = {
  sha256: sha256Hex(sealed),
  bytes: sealed.length,
  seconds: 19,
  segments: lines.map((line, index) => ({
    offset: lines.slice(0, index).join('').length,
    bytes: line.length,
    sha256: sha256Hex(line),
    seconds: index,
    cols: 80,
    rows: 24,
  })),
};

const { signal } = new AbortController();

afterEach(() => jest.useRealTimers());

/** A portal that serves `text` for the sealed file. */
function open(text, { tellsLength = true } = {}) {
  const served = Buffer.from(text);
  const source = {
    recording: jest.fn(async () => [
      served.subarray(0, 50),
      served.subarray(50),
    ]),
    recordingRange: jest.fn(async (_id, offset, bytes) => {
      if (offset >= served.length) throw new BreakglassError('bad-range', '');
      return {
        content: served.subarray(offset, offset + bytes),
        fileBytes: tellsLength ? served.length : undefined,
      };
    }),
  };
  const recording = new Recording(source, { sessionId: 'a', recording: file });
  const verdict = () => judgeHash(recording.hashing(), file);
  return { source, recording, verdict };
}

it('claims only the segments that it has hashed, until it has read the whole file', async () => {
  const { recording, verdict } = open(sealed);
  expect(verdict().status).toBe('unchecked');
  for (const index of [7, 0, 1, 2]) await recording.part(index);
  expect(verdict()).toEqual({
    status: 'partial',
    text: expect.stringContaining('segments 1–3, 8 of 20'),
  });
  await recording.checkWhole(signal);
  expect(verdict().status).toBe('passed');
});

it('withholds a changed segment, and stays failed when others match', async () => {
  const { recording, verdict } = open(sealed.replace('line 5', 'lime 5'));
  await expect(recording.part(5)).rejects.toThrow('does not match');
  expect((await recording.part(6)).frames).toEqual([
    { time: 6, output: 'line 6' },
  ]);
  expect(verdict()).toEqual({
    status: 'failed',
    text: expect.stringContaining('Segment 6 of 20 does not match'),
  });
});

it('finds a change that was never played when it checks the whole file', async () => {
  const { recording, verdict } = open(sealed.replace('line 5', 'lime 5'));
  await expect(recording.checkWhole(signal)).rejects.toThrow('does not match');
  expect(verdict().text).toContain('The whole file does not match');
});

it('finds a cut file from its length, or else on reaching the cut', async () => {
  const told = open(sealed.slice(0, -30));
  await expect(told.recording.part(0)).rejects.toThrow('does not match');
  expect(told.verdict().text).toContain(`has ${sealed.length - 30} bytes`);

  const untold = open(sealed.slice(0, -30), { tellsLength: false });
  await untold.recording.part(0);
  await expect(untold.recording.part(19)).rejects.toThrow('does not match');
  expect(untold.verdict().text).toContain('Segment 20 of 20 is missing');
});

it('does not take an outage for a mismatch, and asks again', async () => {
  const { source, recording, verdict } = open(sealed);
  source.recordingRange.mockRejectedValueOnce(new Error('The store is down.'));
  await expect(recording.part(1)).rejects.toThrow('The store is down.');
  await recording.part(1);
  expect(verdict().status).toBe('partial');
});

it('keeps only the segments that were used last', async () => {
  const { source, recording } = open(sealed);
  for (const index of [...lines.keys(), 19, 0]) await recording.part(index);
  expect(source.recordingRange).toHaveBeenCalledTimes(lines.length + 1);
});

it('checks the whole file by ranges, and asks with no range only to save it', async () => {
  const { source, recording } = open(sealed);
  await recording.checkWhole(signal);
  expect(source.recording).not.toHaveBeenCalled();
  const saved = [];
  await recording.download(signal, chunk => saved.push(chunk));
  expect(`${Buffer.concat(saved)}`).toBe(sealed);
  expect(source.recording).toHaveBeenCalledTimes(1);
});

it('finds what was added after the end when it checks the whole file', async () => {
  const { recording } = open(`${sealed}\n`, { tellsLength: false });
  await expect(recording.checkWhole(signal)).rejects.toThrow('does not match');
});

it('waits out a refusal for too many calls, and reports one that lasts', async () => {
  jest.useFakeTimers();
  const { source, recording } = open(sealed);
  const refusal = new BreakglassError('rate-limited', 'At most 600 calls.');
  source.recordingRange.mockRejectedValueOnce(refusal);
  const outcomeOf = async index => {
    const part = recording.part(index).catch(error => error);
    await jest.runAllTimersAsync();
    return part;
  };
  expect(await outcomeOf(1)).toMatchObject({ frames: [{ output: 'line 1' }] });
  source.recordingRange.mockRejectedValue(refusal);
  expect(await outcomeOf(2)).toBe(refusal);
});

it("leaves half of a person's calls in a minute to their other pages", async () => {
  jest.useFakeTimers();
  const { source, recording } = open(sealed);
  for (let count = 0; count < 400; count++) recording.part(count % 20);
  await jest.advanceTimersByTimeAsync(59_000);
  expect(source.recordingRange).toHaveBeenCalledTimes(300);
  await jest.advanceTimersByTimeAsync(1000);
  expect(source.recordingRange).toHaveBeenCalledTimes(400);
});

it('fails a segment that lacks the activity which the manifest counts', async () => {
  const segments = file.segments.with(3, { ...file.segments[3], events: 1 });
  const recording = new Recording(open(sealed).source, {
    sessionId: 'a',
    recording: { ...file, segments },
  });
  await expect(recording.part(3)).rejects.toThrow('does not match');
  expect(judgeHash(recording.hashing(), file)).toEqual({
    status: 'failed',
    text: expect.stringContaining(
      'has 0 activity events, and the manifest says 1',
    ),
  });
});
