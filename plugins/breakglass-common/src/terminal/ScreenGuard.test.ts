/** @jest-environment node */
import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { ScreenGuard } from './ScreenGuard';

function open({ guarded = true, ...options } = {}) {
  const terminal = new Terminal({
    cols: 20,
    rows: 6,
    allowProposedApi: true,
    ...options,
  });
  const guard = new ScreenGuard();
  if (guarded) terminal.loadAddon(guard);
  /** Answers the screen's rows, and then the cursor. */
  async function shows(...writes) {
    for (const data of writes) terminal.write(data);
    await new Promise(done => terminal.write('', done));
    const { active } = terminal.buffer;
    const rows = Array.from({ length: terminal.rows }, (_, row) =>
      active.getLine(active.baseY + row).translateToString(true),
    );
    return [...rows, [active.cursorX, active.cursorY]];
  }
  return { terminal, guard, shows };
}

it('a count that is cut leaves the screen and the cursor as the whole count would', async () => {
  const counted = fc
    .tuple(
      fc.constantFrom('x', '界'),
      fc.nat(700),
      fc.constantFrom(...'bILMSTZ'),
    )
    .map(([text, count, final]) => `${text}\x1b[${count}${final}`);
  const other = fc.constantFrom('\r\n', 'text', '\x1b[2;5r', '\x1b[3;7H');
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(counted, other)), async pieces =>
      expect(await open().shows(...pieces)).toEqual(
        await open({ guarded: false }).shows(...pieces),
      ),
    ),
    { seed: 1, numRuns: 150 },
  );
});

it.each([
  ['\x1b[2000000000S', ''],
  ['\x9b2000\x07000000:1;2T', ''],
  ['\x1b[2000000000b', 'a'.repeat(20)],
])('%j takes effect, and at once', async (sequence, top) => {
  expect((await open().shows(`a${sequence}`))[0]).toBe(top);
});

it('goes on after an erase up to the last cell', async () => {
  expect((await open().shows('gone\x1b[99;99H\x1b[1J\x1b[Hon'))[0]).toBe('on');
});

it('a cell keeps the marks of any script or flag, and no more than 16', async () => {
  const real = 'ệ ที่ 🏴󠁧󠁢󠁳󠁣󠁴󠁿';
  const marks = '\u0301'.repeat(100);
  const rows = await open().shows(
    `${real}\r\na${marks}\x7f${marks}z\r\n`,
    // With wrapping off, a wide character that does not fit gives its marks to the cell before.
    `\x1b[?7l${'b'.repeat(19)}${`界${marks}`.repeat(50)}`,
  );
  const kept = marks.slice(0, 15);
  expect(rows.slice(0, 2)).toEqual([real, `a${kept}z`]);
  expect(rows[2].replaceAll('b', '')).toHaveLength(16);
});

it('an emoji is two cells wide, and bytes are read as a recording reads them', async () => {
  const bytes = [...Buffer.from('😀—'), 0xff].map(byte => Uint8Array.of(byte));
  const rows = await open().shows(...bytes);
  expect([rows[0], rows.at(-1)]).toEqual(['😀—\ufffd', [4, 0]]);
});

it('hyperlinks leave nothing for each later line to visit', async () => {
  const { terminal, shows } = open();
  await shows('\x1b]8;;https://example.com\x07link\r\n'.repeat(100));
  expect(terminal.markers).toEqual([]);
});

it('a program that clears the screen for each short line is never held back', async () => {
  const frames = Array.from(
    { length: 5000 },
    (_, n) => `\x1b[H\x1b[2J${n % 2 ? 'odd' : 'an even one'}`,
  );
  const { shows } = open({ cols: 200, rows: 50 });
  expect((await shows(frames.join('')))[0]).toBe('odd');
});

it('after a flood of erasing, what follows is shown, and a restart empties the screen', async () => {
  const { guard, shows } = open({ cols: 4000, rows: 4000 });
  const rows = await shows('\x1b[2J'.repeat(2000), 'after');
  expect([rows[0], rows.length - 1]).toEqual(['after', 300]);
  guard.restart();
  expect((await shows())[0]).toBe('');
});

it('a recorded resize comes after the output before it, and the last of a flood holds', async () => {
  const { terminal, guard, shows } = open();
  terminal.write('\x1b[99Cx\r\n');
  guard.replayResize({ cols: 40, rows: 6 });
  expect((await shows('\x1b[99Cy')).slice(0, 2).map(row => row.length)).toEqual(
    [20, 40],
  );

  let resizes = 0;
  terminal.onResize(() => resizes++);
  for (let count = 0; count < 1000; count++)
    guard.replayResize({ cols: count % 2 ? 999 : 10, rows: 300 });
  await shows('\r'.repeat(1000));
  expect(terminal.cols).toBe(999);
  expect(resizes).toBeLessThan(200);
});
