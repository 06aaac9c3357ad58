import { ActivityCounter } from './ActivityCounter';

it("counts a cast's activity, and no output that looks like it, wherever the cast is cut", () => {
  const event = [1, 'a', JSON.stringify({ argv: ['x', 'a', 'y'] })];
  const lines = [event, [2, 'o', JSON.stringify(event)], [3, 'i', ','], event];
  const cast = Buffer.from(lines.map(line => JSON.stringify(line)).join('\n'));
  for (let size = 1; size <= cast.length; size++) {
    const counter = new ActivityCounter();
    for (let at = 0; at < cast.length; at += size)
      counter.push(cast.subarray(at, at + size));
    expect(counter.count).toBe(2);
  }
});
