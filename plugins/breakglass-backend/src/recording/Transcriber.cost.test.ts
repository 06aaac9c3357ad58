/* eslint jest/expect-expect: ['error', { assertFunctionNames: ['expect*'] }] */
import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { Transcriber } from './Transcriber';

const count = fc.constantFrom('', '1', '2', '3', '300', '999', '2000000000');
const output = fc.oneof(
  fc
    .tuple(count, fc.constantFrom(...'@ACIJKLMPSTXZb', ' @', ' A', "'}", "'~"))
    .map(([number, final]) => `x\x1b[${number}${final}`),
  fc
    .tuple(count, count, fc.constantFrom(...'Hr'))
    .map(([first, second, final]) => `\x1b[${first};${second}${final}`),
  fc
    .tuple(fc.constantFrom('4', '?7', '?47', '?1049', '?2004'), fc.boolean())
    .map(([mode, on]) => `\x1b[${mode}${on ? 'h' : 'l'}`),
  fc
    .tuple(fc.constantFrom('a', '界'), fc.nat(200), count)
    .map(([base, marks, n]) => `${base}${'\u0301'.repeat(marks)}\x1b[${n}b`),
  fc.constantFrom(
    ...['\r\n', '\x1b[A\n', '\x1bM', '\x1bc', '\x1b#8', '\x1b[?2J', '\x1b[3g'],
    ...['\x1b]8;;https://example.com\x07', '\x1b]4;1;?', '\x1bP$q', '\x9c'],
  ),
  fc.string({ unit: 'binary-ascii' }),
);
const side = fc.constantFrom(1, 24, 80, 1000, 4000);
const event = fc.oneof(
  { weight: 8, arbitrary: output.map(data => ['o', data]) },
  fc.tuple(side, side).map(size => ['r', size.join('x')]),
  fc.constantFrom(['i', 'x\r'], ['i', '\x1b[A']),
);

/** Counts the cells that xterm writes, copies or reads, and stops a run that passes the limit. */
const meter = { cells: 0, limit: 0, onPassed: () => {} };
function countCells() {
  const { _core: core } = new Terminal();
  const rows = Object.getPrototypeOf(core.buffer.lines.get(0));
  for (const [name, cellsOf] of Object.entries({
    setCell: () => 1,
    setCellFromCodepoint: () => 1,
    addCodepointToCell: (row, column) => row.getString(column).length,
    translateToString: row => row.length,
  })) {
    const method = rows[name];
    rows[name] = function counted(a, b, c, d) {
      meter.cells += cellsOf(this, a);
      if (meter.cells > meter.limit) {
        meter.onPassed();
        throw new Error('Too much work');
      }
      return method.call(this, a, b, c, d);
    };
  }
}
beforeAll(countCells);

/** The first terms are the reserves. Unguarded, one short sequence passes each of them. */
async function expectProportion(cols, rows, events) {
  const timed = events.map((each, index) => [index / 1000, ...each]);
  const size = JSON.stringify(timed).length;
  Object.assign(meter, { cells: 0, limit: 70e6 + 2100 * size });
  const transcriber = new Transcriber(cols, rows);
  const passed = new Promise(resolve => (meter.onPassed = resolve));
  const played = await Promise.race([transcriber.play(timed), passed]);
  expect(meter.cells).toBeLessThanOrEqual(meter.limit);
  const blocks = [...played, ...transcriber.finish()];
  const text = blocks.reduce((sum, block) => sum + block.text.length, 0);
  expect(text).toBeLessThan(3e6 + 64 * size);
}

it('work and text stay in proportion to any recording', async () => {
  await fc.assert(
    fc.asyncProperty(
      side,
      side,
      fc.array(event, { maxLength: 8 }),
      fc.array(event, { minLength: 1, maxLength: 4 }),
      // What is costly is costly when it is repeated.
      (cols, rows, setup, loop) =>
        expectProportion(cols, rows, [
          ...setup,
          ...Array(400).fill(loop).flat(),
        ]),
    ),
    { seed: 1, numRuns: 25, endOnFailure: true },
  );
}, 120_000);

it.each([
  [
    'the same rows are read at each line feed',
    'x'.repeat(400_000),
    ['o', 'y\x1b[999Czz\x1b[A\x1b[B\r\n\x1b[2A'],
  ],
  [
    'a full screen is read at each key',
    '\x1b[?47h\x1b#8',
    ['o', 'x'],
    ['i', 'x'],
  ],
  [
    'a long scrollback is wrapped again',
    `${'x'.repeat(999)}\r\n`.repeat(1000),
    ['r', '10x300'],
    ['r', '1000x300'],
  ],
])(
  'they do when %s',
  (_, setup, ...loop) =>
    expectProportion(1000, 300, [
      ['o', setup],
      ...Array(500).fill(loop).flat(),
    ]),
  120_000,
);

it('400,000 marks on a letter, repeated a thousand times, come to a line of 16 KB', async () => {
  meter.limit = Infinity;
  const transcriber = new Transcriber(80, 24);
  const [{ text }] = await transcriber.play([
    [0, 'o', `a${'\u0301'.repeat(400_000)}\x1b[1000b\r\n`],
  ]);
  expect(text.length).toBe(16 * 1001 + 1);
});
