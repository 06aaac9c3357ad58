import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { Typists } from './Typists';

jest.mock('node:timers/promises');

it("counts another session's keys for a second, and never a session's own", () => {
  let now = 0;
  const typists = new Typists(() => now);
  const others = () => ['a', 'b'].map(who => typists.anyBut(who));
  expect(others()).toEqual([false, false]);
  typists.noteKey('a');
  expect(others()).toEqual([false, true]);
  now = 600;
  typists.noteKey('b');
  typists.noteKey('b');
  expect(others()).toEqual([true, true]);
  now = 1000;
  expect(others()).toEqual([true, false]);
  now = 1600;
  expect(others()).toEqual([false, false]);
});

it('slows a download only for the second after a key', async () => {
  let now = 0;
  const typists = new Typists(() => now);
  const waits = [];
  for await (const chunk of typists.pace(
    Array(3).fill(new Uint8Array(64_000)),
  )) {
    waits.push([chunk.length, ...sleep.mock.calls.splice(0).flat()]);
    if (waits.length === 1) typists.noteKey('a');
    else now += 1000;
  }
  expect(waits).toEqual([[64_000], [64_000, 2], [64_000]]);
});

it('rests three times as long as a step took, up to 50 ms, and only while someone types', async () => {
  const time = jest.spyOn(performance, 'now').mockReturnValue(0);
  const typists = new Typists(() => 0);
  const rest = typists.rests();
  const restAt = async ms => {
    time.mockReturnValue(ms);
    await rest();
    return sleep.mock.calls.splice(0).flat();
  };
  expect(await restAt(2)).toEqual([]);
  expect(setImmediate).toHaveBeenCalledTimes(1);
  typists.noteKey('a');
  expect(await restAt(4)).toEqual([6]);
  expect(await restAt(5000)).toEqual([50]);
  time.mockRestore();
});
