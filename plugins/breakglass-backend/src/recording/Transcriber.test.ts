import { Transcriber } from './Transcriber';

const prompt = '\x1b[?2004h\x1b[1;31mdebug\x1b[0m copy:/$ ';
const enter = '\r\n\x1b[?2004l\r';
const keys = typed => ['i', typed];
const paste = (...lines) => keys(`\x1b[200~${lines.join('\r')}\x1b[201~\r`);

/** A string is output. Each event comes a second after the last, unless it begins with its time. */
async function transcribe(...events) {
  const transcriber = new Transcriber(40, 5);
  const timed = events.map((event, index) => {
    if (typeof event === 'string') return [index, 'o', event];
    return event.length === 3 ? event : [index, ...event];
  });
  const blocks = [...(await transcriber.play(timed)), ...transcriber.finish()];
  return {
    blocks,
    text: blocks.map(block => block.text).join(''),
    commands: blocks
      .filter(block => block.command)
      .map(({ seconds, command }) => [seconds, command]),
  };
}

const listed = async (...events) =>
  (await transcribe(...events)).commands.map(([, command]) => command);

it('a command is the line as it stood after editing, at the time of Enter', async () => {
  expect(
    await transcribe(
      prompt,
      'lx',
      '\b\x1b[Ks -l',
      enter,
      'a\r\n\r\nb\r\n',
      prompt,
      enter,
      prompt,
    ),
  ).toMatchObject({
    text: 'debug copy:/$ ls -l\na\n\nb\ndebug copy:/$ \ndebug copy:/$ \n',
    commands: [[3, 'ls -l']],
  });
});

it('a command that wraps is one line, even after readline has moved about in it', async () => {
  const long = `echo ${'界x'.repeat(5)} ${'y'.repeat(60)}`;
  expect((await transcribe(prompt, long, enter)).commands).toEqual([[2, long]]);
  const plain = `echo ${'y'.repeat(40)}`;
  expect(
    (await transcribe(prompt, plain, '\x1b[A\r\n', enter)).commands,
  ).toEqual([[3, plain]]);
});

it('completions, a cleared screen and a paste of several lines give the command that was entered', async () => {
  const again = 'debug copy:/$ ';
  const { commands } = await transcribe(
    `${prompt}cat /e\r\netc/ efi/\r\n${again}cat /etc${enter}`,
    `${prompt}id\x1b[H\x1b[2J${again}id${enter}`,
    paste('echo a', 'echo b'),
    `${prompt}echo a\r\necho b${enter}`,
  );
  expect(commands).toEqual([
    [0, 'cat /etc'],
    [1, 'id'],
    [3, 'echo a'],
    [3, 'echo b'],
  ]);
});

it('output is never taken for a command, whatever is typed while it runs', async () => {
  const { text, commands } = await transcribe(
    ['i', '\r'],
    'hunter2\r\n',
    ['i', '\r'],
    `no-line-break\x1b[?2004hshop=> select 1;${enter}`,
    `${prompt}ls\r\nfrom-the-background${enter}`,
  );
  expect(commands).toEqual([
    [3, 'shop=> select 1;'],
    [4, 'ls'],
  ]);
  expect(text).toBe(
    'hunter2\nno-line-breakshop=> select 1;\ndebug copy:/$ ls\nfrom-the-background\n',
  );
});

it('a progress bar leaves its last state, and a line longer than the scrollback is whole', async () => {
  const long = Array.from({ length: 20_000 }, (_, index) => index).join(',');
  expect(
    (await transcribe('10%\r100%\r\n', ['r', '30x4'], `${long}\r\nend`)).text,
  ).toBe(`100%\n${long}\nend\n`);
});

it('a flood at a prompt that never ends loses no line', async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `${index}\n`).join(
    '',
  );
  expect(
    (await transcribe('\x1b[?2004h', lines.replaceAll('\n', '\r\n'))).text,
  ).toBe(lines);
});

it('a full-screen program leaves the rows that were new at each key', async () => {
  const { text } = await transcribe(
    '\x1b[?1049h\x1b[?2004h\x1b[Hone\x1b[2;1Htwo',
    ['i', 'j'],
    '\x1b[3;1Hthree',
    '\x1b[?2004l\x1b[?1049lafter\r\n',
  );
  expect(text).toBe('one\ntwo\nthree\nafter\n');
});

it('a word that is typed in a full-screen program is there once, at a time when it was on the screen', async () => {
  const typing = [...'swordfisg\bh'].flatMap(key => [
    keys(key),
    key === '\b' ? '\b\x1b[K' : key,
  ]);
  const { blocks } = await transcribe(
    '\x1b[?1049h',
    ...typing,
    keys('\r'),
    '\r\nerased',
    keys('dd'),
    '\r\x1b[K',
    keys('ZZ'),
    '\x1b[?1049l',
  );
  expect(blocks).toEqual([{ seconds: 24, text: 'swordfish\nerased\n' }]);
});

it('a line has a time at which it is on the screen', async () => {
  const { blocks } = await transcribe(
    [1.0, 'o', 'first\r\n'],
    [1.3, 'o', 'later\r\n'],
    [1.5, 'o', 'last\r\n\x1b[H\x1b[2Jcleared\r\n'],
    [2.0, 'o', 'pushed off\r\n'],
    [2.1, 'o', 'x\r\n'.repeat(5)],
  );
  expect(blocks).toEqual([
    { seconds: 1.3, text: 'first\nlater\n' },
    { seconds: 1.5, text: 'last\ncleared\n' },
    { seconds: 2.0, text: 'pushed off\n' },
    { seconds: 2.1, text: 'x\n'.repeat(5) },
  ]);
});

describe('a paste', () => {
  const lines = Array.from({ length: 40 }, (_, n) => `echo\t${n}`);
  // As bash 5.2 draws it: once the screen is full, each line goes over the last.
  const drawn = `${prompt}${lines.slice(0, 6).join('\r\n\r')}\r${lines.slice(6).join('\r')}`;

  it('that is taller than the screen is listed in full', async () => {
    expect(await listed(paste(...lines), drawn, enter)).toEqual(lines);
  });

  it('that was edited is listed as it then stood', async () => {
    expect(
      await listed(
        prompt,
        keys('\x1b[200~echo a\recho b\x1b[201~\x1b[Dx\r'),
        `echo a\r\necho xb${enter}`,
      ),
    ).toEqual(['echo a', 'echo xb']);
  });
});

it.each([
  ['rm -rf data^C'],
  ['rm -rf data\b\b\b\b^C'],
  // With `stty -echoctl`.
  ['rm -rf data'],
])('a line that Ctrl+C cancels is shown and not listed: %j', async shown => {
  const { text, commands } = await transcribe(
    prompt,
    keys('rm -rf data\x03'),
    `${shown}\x1b[?2004l\r\x1b[?2004h\x1b[?2004l\r\r\n${prompt}`,
    keys('echo ^C\r'),
    `echo ^C${enter}`,
  );
  expect(commands).toEqual([[4, 'echo ^C']]);
  expect(text).toMatch(/^debug copy:\/\$ rm -rf /);
});

describe('outside readline', () => {
  const redis = line => `\r\x1b[0Kdb:6379> ${line}`;

  it.each([
    ['sh', ['$ ', keys('rm -rf x\r'), 'rm -rf x\r\nout\r\n$ '], ['rm -rf x']],
    [
      'sh, key by key',
      ['$ ', keys('i'), 'i', keys('x\x7fd'), 'x\b \bd', keys('\r'), '\r\n'],
      ['id'],
    ],
    [
      'sh, after output with no line break',
      ['secret$ ', keys('id\r'), 'id\r\n'],
      ['id'],
    ],
    [
      'sh, several at once',
      ['$ ', keys('a\rb\rc\r'), 'a\r\nb\r\nout\r\nc\r\n'],
      ['a', 'b', 'c'],
    ],
    [
      'redis-cli, which shows hints',
      [
        redis(''),
        keys('flushall\rget a\r'),
        `${redis('flushall [ASYNC|SYNC]')}${redis('flushall')}\r\nOK\r\n`,
        `${redis('get a')}\r\n`,
      ],
      ['flushall', 'get a'],
    ],
    [
      'redis-cli, completed with Tab',
      [redis(''), keys('flushd\t'), redis('FLUSHDB'), keys('\r'), '\r\n'],
      ['FLUSHDB'],
    ],
    [
      'a program with no prompt',
      [keys('PING\r'), 'PING\r\nPING\r\n'],
      ['PING'],
    ],
  ])('a line that is echoed is listed: %s', async (_, events, commands) => {
    expect(await listed(...events)).toEqual(commands);
  });

  it.each([
    ['a password', ['Password: ', keys('hunter2\r'), '\r\nhunter2\r\n']],
    ['one with stars', ['Key: ', keys('a\x1b[Db'), '**', keys('\r'), '\r\n']],
    ['one that is printed', [keys('hunter2\r'), 'it is hunter2\r\n']],
    [
      'one that is printed in its place',
      [keys('hunter2'), keys('\r'), 'hunter2\r\n'],
    ],
    ['output after a Tab', ['$ ', keys('cat k\t\r'), 'hunter2\r\n']],
    ['a cancelled line', ['$ ', keys('rm x\x03'), 'rm x^C\r\n']],
  ])('nothing is listed for %s', async (_, events) => {
    expect(await listed(...events)).toEqual([]);
  });

  it('a command that is typed ahead, and so is shown twice, is listed once', async () => {
    expect(
      await listed(
        keys('id\r'),
        `id\r\n${prompt}id${enter}${prompt}`,
        keys('id\r'),
        `id${enter}`,
      ),
    ).toEqual(['id', 'id']);
  });
});

it('an escape code that asks for billions of repeats gives a screenful', async () => {
  const codes = [...'ILMSTZ'].map(final => `\x1b[2000000000${final}`).join('');
  expect((await transcribe(`${codes}x\x1b[2000000000b\r\n`)).text).toBe(
    `${'x'.repeat(201)}\n`,
  );
});
