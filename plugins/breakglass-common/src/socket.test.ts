import { isTerminalReply } from './socket';

const isReply = input => isTerminalReply(Buffer.from(input));

it("knows a terminal's own replies", () => {
  const replies = [
    '\x1b[24;80R',
    '\x1b[?24;80R',
    '\x1b[0n',
    '\x1b[?1;2c',
    '\x1b[>0;276;0c',
    '\x1b[?2004;1$y',
    '\x1b[I',
    '\x1b[O',
    '\x1b]11;rgb:1414/1717/1c1c\x1b\\',
    '\x1bP1$r0m\x1b\\',
  ];
  expect([...replies, replies.join('')].filter(one => !isReply(one))).toEqual(
    [],
  );
});

it('takes no key, click or paste for a reply', () => {
  const keys = [
    'R',
    '\x1b',
    '\x1b[A',
    '\x1b[1;5C',
    '\x1bOR',
    '\x1bP',
    '\x1b[3~',
    '\x1b[<0;5;5M',
    '\x1b[200~ls\x1b[201~',
    '\x1b[0nls',
  ];
  expect(keys.filter(isReply)).toEqual([]);
});
