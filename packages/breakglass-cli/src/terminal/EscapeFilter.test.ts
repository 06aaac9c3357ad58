import { Terminal } from '@xterm/headless';
import fc from 'fast-check';
import { EscapeFilter } from './EscapeFilter';
import { EscapeKeys } from './EscapeKeys';

const filtered = (text, isReplay) =>
  new EscapeFilter().filter(Buffer.from(text), isReplay);

const steering = [
  '\x1b]52;c;aGk=\x07',
  '\x1b]0;title\x1b\\',
  '\x1b]4;1;red\x07',
  '\x1b]8;;https://example.com\x1b\\',
  '\x1b]1337;File=:aGk=\x07',
  '\x1bPtmux;\x1b\x1b]52;c;aGk=\x07\x1b\\',
  '\x1bP$qm\x1b\\',
  '\x1b_Gf=100;aGk=\x1b\\',
  ...[
    '\x1b[21t',
    '\x1b[8;9;9t',
    '\x1b[5i',
    '\x1b[?3h',
    '\x1b[>1u',
    '\x1b[>4;2m',
  ],
  ...['\x1b[1;2;3;4;5T', '\x1b%@', '\x1bZ', '\x05', '\u009d', '\u009b'],
];
const drawing = [
  ...['é漢\r\n', '\t\b\x07', '\x1b[1;38:5:9m', '\x1b[2J', '\x1b[3;4H', '\x1b7'],
  ...['\x1b[?1049h', '\x1b[?2004;1000h', '\x1b(0', '\x1b[2 q', '\x1b[6n'],
];

it('drops what could steer the terminal, and keeps what draws', () => {
  expect(steering.filter(each => filtered(`a${each}b`) !== 'ab')).toEqual([]);
  expect(drawing.map(each => filtered(each))).toEqual(drawing);
  expect(filtered('\x1b[2000000000b\x1b[?3;25l')).toBe('\x1b[9999b\x1b[?25l');
  expect(filtered('a\x1b[6n\x1b[cb', true)).toBe('ab');
});

it('lets no string or window command be pieced together, however the bytes are mixed and split', () => {
  const piece = fc.constantFrom(
    ...steering,
    ...drawing,
    ...'\x1b\x1b\x1b[]P\\;2t\x07\x18',
  );
  fc.assert(
    fc.property(
      fc.array(piece, { size: 'medium' }),
      fc.nat(),
      (pieces, cut) => {
        const bytes = Buffer.from(pieces.join(''));
        const filter = new EscapeFilter();
        const at = cut % (bytes.length + 1);
        const split = [bytes.subarray(0, at), bytes.subarray(at)]
          .map(part => filter.filter(part))
          .join('');
        const asLineFeeds = text => text.replaceAll('\x1bD', '\n');
        expect(asLineFeeds(split)).toBe(asLineFeeds(filtered(bytes)));
        // eslint-disable-next-line no-control-regex
        expect(split).not.toMatch(/\x1b([\]P_^X\x1b]|\[[\d;]*t|$)|[\x80-\x9f]/);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

it('holds nothing of an endless sequence', () => {
  for (const start of ['\x1b]52;', '\x1b[']) {
    const filter = new EscapeFilter();
    filter.filter(Buffer.from(start));
    filter.filter(Buffer.alloc(1e6, '1'));
    expect(JSON.stringify(filter).length).toBeLessThan(500);
  }
});

it('restores each mode that a program left on', async () => {
  const terminal = new Terminal({ allowProposedApi: true });
  const before = { ...terminal.modes };
  const filter = new EscapeFilter();
  const write = text => new Promise(resolve => terminal.write(text, resolve));
  await write(
    filter.filter(
      Buffer.from('\x1b[?1049;1;45;1003;1004;2004h\x1b[?7l\x1b[4h\x1b='),
    ),
  );
  expect(terminal.modes).not.toEqual(before);
  await write(filter.restoration);
  expect([terminal.modes, terminal.buffer.active.type]).toEqual([
    before,
    'normal',
  ]);
});

it.each([
  [[...'a\r~.'], 'a\r', 1],
  [[...'a~.'], 'a~.', 0],
  [[...'~~.'], '~.', 0],
  [[...'~/bin'], '~/bin', 0],
  [['echo\r~.\r'], 'echo\r~.\r', 0],
])('the keys %j send %j, and leave %i times', (keys, sent, leaves) => {
  const leave = jest.fn();
  const escapes = new EscapeKeys({ '.': leave });
  expect(keys.map(key => escapes.filter(Buffer.from(key))).join('')).toBe(sent);
  expect(leave).toHaveBeenCalledTimes(leaves);
});
