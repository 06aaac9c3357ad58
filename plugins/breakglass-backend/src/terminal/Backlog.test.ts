import { Backlog } from './Backlog';

const KiB = 1024;

it("follows a browser's pace, between 128 KiB and 1 MiB", () => {
  let [now, offset] = [0, 5000 * KiB];
  const backlog = new Backlog(offset, () => now);
  const after = (ms, bytes) => {
    now += ms;
    backlog.noteAck((offset += bytes));
    return backlog.allowed / KiB;
  };
  expect(after(50, 100 * KiB)).toBe(128);
  expect(after(50, 200 * KiB)).toBe(300);
  expect(after(100, 9000 * KiB)).toBe(1024);
  expect(after(1000, 512 * KiB)).toBe(128);
});
