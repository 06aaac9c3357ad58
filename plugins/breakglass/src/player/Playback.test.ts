import { Playback } from './Playback';

const size = { cols: 80, rows: 24 };
const short = {
  starts: [0, 2],
  duration: 100,
  part: async index => ({
    size,
    frames: [
      [
        { time: 1, output: 'a' },
        { time: 2, output: 'b' },
      ],
      [
        { time: 2, size: { cols: 40, rows: 10 } },
        { time: 2, output: 'c' },
        { time: 100, output: 'd' },
      ],
    ][index],
  }),
};

/** Segment n prints "n," at n times `step` seconds. */
const long = (count, step = 1) => ({
  starts: Array.from({ length: count }, (_, index) => index * step),
  duration: count * step,
  part: jest.fn(async index => ({
    size: { cols: 100 + index, rows: 24 },
    frames: [{ time: index * step, output: `${index},` }],
  })),
});

function open(source = short) {
  const seen = { text: '' };
  const screen = {
    clear: () => (seen.text = ''),
    draw: async frames => {
      await new Promise(done => setTimeout(done, 1));
      for (const frame of frames)
        seen.text += frame.output ?? `<${frame.size.cols}>`;
    },
  };
  return {
    seen,
    playback: new Playback(source, screen, state => Object.assign(seen, state)),
  };
}

const wait = seconds => jest.advanceTimersByTimeAsync(seconds * 1000);

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('shows output and resizes in order at their times, and nothing while paused', async () => {
  const { playback, seen } = open();
  playback.configure({ skipIdle: false });
  playback.play();
  await wait(1.5);
  playback.pause();
  await wait(5);
  expect(seen.text).toBe('<80>a');
  playback.play();
  await wait(1);
  expect(seen.text).toBe('<80>ab<40>c');
});

it('skips idle time, stops at the end, and then plays from the start', async () => {
  const { playback, seen } = open();
  playback.play();
  await wait(4);
  expect(seen).toMatchObject({
    text: '<80>ab<40>cd',
    position: 100,
    playing: false,
  });
  playback.play();
  await wait(0.5);
  expect(seen.text).toBe('<80>a');
});

it('sits through idle time at the chosen speed when told to', async () => {
  const { playback, seen } = open();
  playback.configure({ skipIdle: false, speed: 4 });
  playback.play();
  await wait(10);
  expect(seen.position).toBeCloseTo(40, 0);
});

it('ends at the last of several seeks that overtake each other', async () => {
  const { playback, seen } = open();
  [100, 0, 50, 1].forEach(seconds => playback.seek(seconds));
  await wait(1);
  expect(seen.text).toBe('<80>a');
});

it('leaves the screen alone once disposed', async () => {
  const { playback, seen } = open();
  playback.seek(100);
  playback.dispose();
  await wait(1);
  expect(seen.text).toBe('');
});

it('seeks by reading three segments of a long recording, and says what the screen lacks', async () => {
  const source = long(800);
  const { playback, seen } = open(source);
  playback.seek(500);
  await wait(1);
  expect(seen).toMatchObject({
    text: '<598>498,499,500,',
    rebuiltFrom: 498,
    seeking: false,
  });
  expect(new Set(source.part.mock.calls.flat())).toEqual(
    new Set([498, 499, 500]),
  );

  playback.seek(2);
  await wait(1);
  expect(seen).toMatchObject({ text: '<100>0,1,2,', rebuiltFrom: undefined });
});

it('skips no segment of a flood while it plays', async () => {
  const { playback, seen } = open(long(9, 0.001));
  playback.play();
  await wait(1);
  expect(seen.text).toBe('<100>0,1,2,3,4,5,6,7,8,');
});

it('shows at the end what lies past the stated duration', async () => {
  const { playback, seen } = open({ ...short, duration: 50 });
  playback.seek(50);
  await wait(1);
  expect(seen.text).toBe('<80>ab<40>cd');
});

it('stops before a segment that cannot be read, and goes on once it can', async () => {
  let broken = true;
  const { playback, seen } = open({
    ...short,
    part: async index => {
      if (index === 1 && broken) throw new Error('The store is down.');
      return short.part(index);
    },
  });
  playback.play();
  await wait(10);
  expect(seen).toMatchObject({
    text: '<80>ab',
    playing: false,
    problem: 'The store is down.',
  });
  broken = false;
  playback.play();
  await wait(10);
  expect(seen).toMatchObject({ text: '<80>ab<40>cd', problem: undefined });
});
