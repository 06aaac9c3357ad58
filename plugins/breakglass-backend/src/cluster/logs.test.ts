import { tailOf } from './logs';

it.each([
  ['', '', false],
  ['one\ntwo\n', 'one\ntwo\n', false],
  ['\none\ntwo\n', 'one\ntwo\n', true],
  ['zero\nand one\ntwo\n', 'two\n', true],
  ['a line that is too long\n', 'oo long\n', true],
  [`${'many\n'.repeat(50)}end`, 'many\nend', true],
])(
  'the last 8 bytes of %j, in pieces of any size',
  async (log, content, isCut) => {
    for (let size = 1; size <= 20; size++) {
      const pieces = log.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
      expect(
        await tailOf(
          pieces.map(piece => Buffer.from(piece)),
          8,
        ),
      ).toEqual({ content: Buffer.from(content), isCut });
    }
  },
);
