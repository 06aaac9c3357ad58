import { typedLines } from './typedLines';

it('joins keys into lines, and names each key that prints nothing', () => {
  const keys = ['l', 's', 'x\x7f\r', '\x1bOA\x1b[6n', '\x03日本\u202e\x1b'];
  expect(typedLines(keys.map((each, time) => ({ time, keys: each })))).toEqual([
    {
      time: 0,
      typed: [{ text: 'lsx' }, { key: 'Backspace' }, { key: 'Enter' }],
    },
    { time: 3, typed: [{ key: 'Up' }, { key: 'Esc [6n' }, { key: 'Ctrl+C' }] },
    { time: 4, typed: [{ text: '日本' }, { key: 'U+202E' }, { key: 'Esc' }] },
  ]);
});

it('breaks a paste that has no end into lines that a page can hold', () => {
  const keys = '\x01'.repeat(1000) + '\u0301'.repeat(10_000);
  const lines = typedLines([{ time: 0, keys }]);
  expect(
    lines.map(({ typed }) => typed[0].text?.length ?? typed.length),
  ).toEqual([...Array(5).fill(200), ...Array(5).fill(2000)]);
});
