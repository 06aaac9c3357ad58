import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { buildCopy, needsProbe, planSession, targetOf } from '../internal';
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
    expect(plan(pod, { mode: 'live' }).whyHeldCopy).toContain(words);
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
    expect(
      plan(buildCopy(plain, launchOf({ hold: false })), { mode }).refusal,
    ).toContain("another session's copy");
    expect(plan(samplePods.stateful, { mode }, 'other').refusal).toBe(
      'web-0 has no container named other. It has: app, migrate, proxy.',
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
    { processAccess: true },
    [
      'whatever migrate would prepare',
      'has only app, and lacks proxy',
      'read-only in the copy: data and vault',
      'its node, node-1',
      'start empty in a copy: scratch and rendered',
      'host name of its own',
      'does not say which user',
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
  ['placed', {}, ['near or away']],
  [
    'placed',
    { processAccess: true },
    ['does not get example.com/gpu', 'near or away', 'which user'],
  ],
  [
    'restricted',
    { mode: 'live', processAccess: true, processControl: true },
    ['heap dump pauses the app'],
  ],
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

describe("the shell's user", () => {
  const live = { mode: 'live', processAccess: true };
  const podAs = (securityContext, linux) => {
    const pod = withSpec({ securityContext });
    const [status] = plain.status.containerStatuses;
    return {
      ...pod,
      status: { containerStatuses: [{ ...status, user: { linux } }] },
    };
  };
  const both = { runAsUser: 7, runAsGroup: 8 };

  it.each([
    ['the pod', podAs(both)],
    ['its status', podAs({}, { uid: 7, gid: 8 })],
    ['each in part', podAs({ runAsUser: 7 }, { uid: 7, gid: 8 })],
  ])('is filled in from %s, for a sensitive session alone', (_, pod) => {
    expect(plan(pod, live)).toEqual({
      terms: termsOf({ ...live, runAs: '7:8' }),
      notices: [],
    });
    expect(plan(pod, { mode: 'live' }).terms.runAs).toBeUndefined();
  });

  it.each([
    [
      {},
      undefined,
      {},
      true,
      'takes the user and group that the app is found to have',
    ],
    [
      { runAsUser: 0 },
      undefined,
      {},
      true,
      'will be unreadable, unless it changes its user',
    ],
    [{ runAsUser: 7 }, undefined, {}, true, "That is often root's group"],
    [
      { runAsUser: 7 },
      { uid: 7, gid: 0 },
      {},
      false,
      "group is root, and the shell runs as 7:65532, so the app's environment",
    ],
    [
      both,
      undefined,
      { runAs: '9:8' },
      false,
      'user is 7, and the shell runs as 9:8, so',
    ],
    [
      {},
      undefined,
      { runAs: '7:8' },
      false,
      'Unless the app has both of those ids',
    ],
    [
      {},
      undefined,
      { mode: 'copy', hold: false },
      false,
      'Unless the app has both of those ids',
    ],
  ])(
    'for %j, seen as %j, with %j, is probed: %s',
    (context, seen, terms, isProbed, words) => {
      const pod = podAs(context, seen);
      const planned = plan(pod, { ...live, ...terms });
      expect(planned.whyHeldCopy).toContain(words);
      expect(planned.notices).toContain(planned.whyHeldCopy);
      expect(needsProbe(targetOf(pod, 'app'), planned.terms)).toBe(isProbed);
      expect(plan(pod, { processAccess: true }).whyHeldCopy).toBeUndefined();
    },
  );
});
