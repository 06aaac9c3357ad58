import fc from 'fast-check';
import { additionsOf } from './additions';
import { termsOf } from './request';

const asked = terms => ({ pod: 'web-1', container: 'web', ...termsOf(terms) });
const live = { mode: 'live' };

it.each([
  [{}, {}, []],
  [
    { volumeAccess: true },
    { volumeAccess: true, processAccess: true },
    ['process access'],
  ],
  [
    { destinations: ['db:1'] },
    { destinations: ['db:1', 'db:2'] },
    ['the destination db:2'],
  ],
  [
    { ...live, network: 'pod', destinations: ['db:1'] },
    { ...live, network: 'pod' },
    ["the pod's network"],
  ],
  [{}, live, ['a live shell in the pod', 'a restart of the pod afterwards']],
  [live, { hold: false }, ['a copy of the pod', 'the app running in the copy']],
  [{ volumeAccess: true, runAs: '1:1' }, {}, []],
  [
    { volumeAccess: true, runAs: '1:1' },
    { volumeAccess: true },
    ["the app's own user"],
  ],
])('from %j, %j adds %j', (before, next, added) => {
  expect(additionsOf(asked(before), asked(next))).toEqual([
    ...added,
    '15 minutes from its start',
  ]);
});

it('a pod that took the name of the first is said to be new, with what it has more', () => {
  const before = { ...asked({}), podUid: '1', image: 'web:1', sources: ['a'] };
  const next = {
    ...before,
    podUid: '2',
    image: 'web:2',
    sources: ['a', 'b', 'c'],
  };
  expect(additionsOf(before, next).slice(0, -1)).toEqual([
    'the new pod web-1',
    'the image web:2',
    'more to read (b, and 1 more)',
  ]);
});

it('to leave a pod in which there was process control adds its restart', () => {
  const before = asked({ ...live, processAccess: true, processControl: true });
  expect(additionsOf(before, asked({}))).toContain(
    'a restart of web-1, which had process control',
  );
  expect(additionsOf(before, asked(live))).toHaveLength(1);
});

it('terms to which only time is added open nothing that was closed', () => {
  const flags = [
    'hold',
    'restart',
    'processAccess',
    'processControl',
    'volumeAccess',
    'downloads',
    'forwarding',
  ];
  const fields = {
    mode: fc.constantFrom('copy', 'live'),
    network: fc.constantFrom('none', 'pod', 'database'),
    destinations: fc.subarray(['db:1', 'db:2']),
    runAs: fc.constantFrom(undefined, '1:1', '2:2'),
    ...Object.fromEntries(flags.map(flag => [flag, fc.boolean()])),
  };
  const opened = terms => [
    terms.mode,
    ...flags.slice(1).filter(flag => terms[flag]),
    ...(terms.mode === 'copy' && !terms.hold ? ['the app runs'] : []),
    ...(terms.processAccess || terms.volumeAccess ? [`as ${terms.runAs}`] : []),
    ...terms.destinations,
    ...(terms.network === 'none' ? [] : [terms.network]),
    ...(terms.network === 'none' || terms.destinations.length > 0
      ? []
      : ['any host']),
  ];
  fc.assert(
    fc.property(
      fc.record(fields),
      fc.oneof(
        ...Object.entries(fields).map(([name, value]) =>
          fc.record({ [name]: value }),
        ),
      ),
      (terms, change) => {
        const [before, next] = [asked(terms), asked({ ...terms, ...change })];
        fc.pre(additionsOf(before, next).length === 1);
        expect(opened(before)).toEqual(expect.arrayContaining(opened(next)));
      },
    ),
    { seed: 3, numRuns: 1000 },
  );
});
