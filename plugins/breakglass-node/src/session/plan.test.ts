import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { buildCopy, planSession } from '../internal';
import { launchOf, samplePods } from '../testing';

const { plain } = samplePods;
const plan = (pod, terms = {}, container = 'app') =>
  planSession(pod, container, termsOf(terms));
const withSpec = spec => ({ ...plain, spec: { ...plain.spec, ...spec } });

it.each(['copy', 'live'])(
  'has nothing to say of a plain pod in %s mode',
  mode => {
    expect(plan(plain, { mode })).toEqual({
      terms: termsOf({ mode }),
      notices: [],
    });
  },
);

it('counts a shared process namespace as process access, in the live pod only', () => {
  expect(plan(samplePods.sharedProcesses, { mode: 'live' }).terms).toEqual(
    termsOf({ mode: 'live', processAccess: true }),
  );
  expect(plan(samplePods.sharedProcesses).terms).toEqual(termsOf({}));
});

it.each([
  [
    'CrashLoopBackOff',
    {
      ...plain,
      status: {
        containerStatuses: [
          { name: 'app', state: { waiting: { reason: 'CrashLoopBackOff' } } },
        ],
      },
    },
  ],
  ['Evicted', { ...plain, status: { phase: 'Failed', reason: 'Evicted' } }],
  [
    'being deleted',
    { ...plain, metadata: { name: 'web-0', deletionTimestamp: new Date(0) } },
  ],
  [
    'static pod',
    {
      ...plain,
      metadata: {
        name: 'web-0',
        annotations: { 'kubernetes.io/config.mirror': 'x' },
      },
    },
  ],
  ["the node's processes", withSpec({ hostPID: true })],
  ["the node's shared memory", withSpec({ hostIPC: true })],
  [
    'evicted',
    withSpec({
      containers: [
        {
          name: 'app',
          resources: { limits: { 'ephemeral-storage': '100Ki' } },
        },
      ],
    }),
  ],
])(
  'refuses live mode with the words "%s", and allows the copy that it suggests',
  (words, pod) => {
    expect(plan(pod, { mode: 'live' }).refusal).toMatch(
      new RegExp(`${words}.* copy`),
    );
    expect(plan(pod).refusal).toBeUndefined();
  },
);

it.each(['copy', 'live'])(
  'refuses Windows, a copy and an unknown container in %s mode',
  mode => {
    expect(
      plan(withSpec({ os: { name: 'windows' } }), { mode }).refusal,
    ).toContain('Windows');
    expect(
      plan(withSpec({ nodeSelector: { 'kubernetes.io/os': 'windows' } }), {
        mode,
      }).refusal,
    ).toContain('Windows');
    expect(plan(buildCopy(plain, launchOf()), { mode }).refusal).toContain(
      "another session's copy",
    );
    expect(plan(samplePods.stateful, { mode }, 'migrate').refusal).toBe(
      'web-0 has no container named migrate. It has: app, proxy.',
    );
  },
);

it.each([
  [
    '256Mi',
    "the pod's 256 MiB of memory, so it gets 32 MiB, with 8 MiB of scratch space among that.",
  ],
  [
    '64Mi',
    'an app that is close to its own could be killed. A copy has no such risk.',
  ],
])('says how little a live shell gets of a limit of %s', (memory, ending) => {
  const pod = structuredClone(samplePods.plain);
  pod.spec.containers[0].resources = { limits: { memory } };
  const { notices } = plan(pod, { mode: 'live' });
  expect(notices.map(notice => notice.slice(-ending.length))).toEqual([ending]);
});

it.each([
  [
    'stateful',
    {},
    [
      'whatever migrate would prepare',
      'Sidecars sleep too: proxy',
      'read-only in the copy: data and vault',
      'its node, node-1',
      'start empty in a copy: scratch and rendered',
      'host name of its own',
    ],
  ],
  [
    'stateful',
    { hold: false },
    [
      'runs migrate again',
      'without its probes',
      'read-only',
      'its node',
      'start empty',
      'host name',
    ],
  ],
  [
    'nodeAgent',
    { hold: false },
    ['never privileged', 'lacks host', "node's network", 'priority class'],
  ],
  [
    'nodeAgent',
    { mode: 'live', network: 'pod', volumeAccess: true },
    ['whatever the node can', 'mounts at /host', "The app's user is root"],
  ],
  ['meshed', {}, ['lacks istio-init and istio-proxy']],
  ['placed', {}, ['does not get example.com/gpu', 'near or away']],
  [
    'restricted',
    { mode: 'live', volumeAccess: true },
    ['whole volume, at /mnt/volumes/config'],
  ],
  ['restricted', { volumeAccess: true }, []],
  ['plain', { mode: 'live', processAccess: true }, ['does not say which user']],
  ['smallDisk', { mode: 'live' }, ['5 MiB']],
  ['smallDisk', {}, ['16 MiB']],
])(
  'says beforehand what is special about the %s pod with %j',
  (kind, terms, notices) => {
    expect(plan(samplePods[kind], terms).notices).toEqual(
      notices.map(words => expect.stringContaining(words)),
    );
  },
);
