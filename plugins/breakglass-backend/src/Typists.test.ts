import { setTimeout as sleep } from 'node:timers/promises';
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
