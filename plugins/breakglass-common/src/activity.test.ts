import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { commandLineOf, describeActivity, readActivityEvent } from './activity';

const ran = (argv, path = `/usr/bin/${argv[0]}`) => ({
  kind: 'exec',
  argv,
  path,
});

it('shows a command line on one line, which bash reads back as the same arguments', () => {
  const word = fc.string({
    unit: fc.constantFrom(...`a '"\\$*;\n\t\x1b\u202e\u{e0041}é😀`),
  });
  const words = fc.sample(word, { seed: 7, numRuns: 300 });
  const line = commandLineOf(ran(['printf', '%s\\0', ...words]));
  expect(line).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  const printed = execFileSync('bash', ['-c', line], {
    env: { LC_ALL: 'C.UTF-8' },
  });
  expect(`${printed}`.split('\0').slice(0, -1)).toEqual(words);
});

it.each([
  [ran(['ls', '-l'], '/usr/bin/curl'), 'ls -l (/usr/bin/curl)'],
  [{ ...ran(['seq', '1']), truncated: true }, 'seq 1 …'],
  [{ kind: 'write', call: 'open', path: '/a b' }, "write '/a b'"],
  [{ kind: 'connect', destination: 'db:1' }, 'connect to db:1'],
  [
    {
      kind: 'connect',
      call: 'send',
      protocol: 'udp',
      destination: '10.0.0.1:53',
    },
    'send to 10.0.0.1:53 over UDP',
  ],
  [{ kind: 'of-a-later-release' }, 'of-a-later-release'],
])('describes %j', (event, text) => {
  expect(describeActivity(event)).toBe(text);
});

it('does not quote an event that it cannot read', () => {
  expect(() => readActivityEvent(1, 'hunter2')).toThrow(
    new Error('The file has an activity event that cannot be read.'),
  );
});
