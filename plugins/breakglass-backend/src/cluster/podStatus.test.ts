import { defaultContainer } from '@tower/plugin-breakglass-common/internal';
import { summarize } from './podStatus';

it.each([
  [
    'ReplicaSet',
    'web-7d9',
    { 'pod-template-hash': '7d9' },
    'Deployment',
    'web',
  ],
  [
    'ReplicaSet',
    'web-7d9',
    { 'rollouts-pod-template-hash': '7d9' },
    'Rollout',
    'web',
  ],
  ['ReplicaSet', 'web-7d9', {}, 'ReplicaSet', 'web-7d9'],
  ['Job', 'import-29812345', {}, 'CronJob', 'import'],
  ['StatefulSet', 'db', {}, 'StatefulSet', 'db'],
])(
  'a pod of %s %s with labels %j belongs to %s %s',
  (kind, name, labels, parent, parentName) => {
    const ownerReferences = [{ kind, name, controller: true }];
    expect(
      summarize({ metadata: { labels, ownerReferences } }).workload,
    ).toEqual({ kind: parent, name: parentName });
  },
);

describe('the default container', () => {
  const crashed = { terminated: { exitCode: 1 } };
  const well = { state: { running: {} } };
  const down = { state: { waiting: {} }, lastState: crashed };
  const backUp = { ...well, lastState: crashed };

  it.each([
    [
      "is not a mesh's proxy",
      false,
      { 'linkerd-proxy': well, web: well },
      'web',
    ],
    [
      "is not a mesh's proxy that crashes",
      true,
      { 'istio-proxy': down, web: well },
      'web',
    ],
    [
      'is a proxy that runs alone',
      true,
      { 'istio-proxy': well },
      'istio-proxy',
    ],
    [
      'is the one that is down, for a crash',
      true,
      { web: well, worker: down },
      'worker',
    ],
    [
      'is the one between two crashes, for a crash',
      true,
      { web: well, worker: backUp },
      'worker',
    ],
    [
      'is the first for any other question',
      false,
      { web: well, worker: down },
      'web',
    ],
  ])('%s', (_, forCrash, containers, expected) => {
    const containerStatuses = Object.entries(containers).map(
      ([name, status]) => ({ name, restartCount: 0, ...status }),
    );
    const pod = summarize({
      spec: { containers: containerStatuses },
      status: { containerStatuses },
    });
    expect(defaultContainer(pod, { forCrash }).name).toBe(expected);
  });
});

describe('the container that a request means, while init containers run', () => {
  const states = {
    done: { state: { terminated: { exitCode: 0 } } },
    failing: {
      state: { waiting: {} },
      lastState: { terminated: { exitCode: 1 } },
    },
    running: { state: { running: {} } },
    waiting: { state: { waiting: {} } },
  };
  it.each([
    [
      { first: 'done', migrate: 'failing', last: 'waiting' },
      'waiting',
      true,
      'migrate',
    ],
    [{ first: 'done', migrate: 'running' }, 'waiting', true, 'migrate'],
    [{ migrate: 'running' }, 'waiting', false, 'web'],
    [{ sidecar: 'running', migrate: 'failing' }, 'waiting', true, 'migrate'],
    [{ sidecar: 'failing' }, 'waiting', true, 'sidecar'],
    [{ sidecar: 'running', migrate: 'done' }, 'running', true, 'web'],
    [{ migrate: 'done' }, 'failing', true, 'web'],
    [{ 'istio-init': 'running' }, 'waiting', true, 'web'],
  ])('with %j and an app that is %s', (init, app, forCrash, expected) => {
    const statusOf = ([name, state]) => ({
      name,
      restartCount: 0,
      ...states[state],
    });
    const pod = summarize({
      spec: {
        containers: [{ name: 'web' }],
        initContainers: Object.keys(init).map(name => ({
          name,
          restartPolicy: name === 'sidecar' ? 'Always' : undefined,
        })),
      },
      status: {
        containerStatuses: [statusOf(['web', app])],
        initContainerStatuses: Object.entries(init).map(statusOf),
      },
    });
    expect(defaultContainer(pod, { forCrash }).name).toBe(expected);
  });
});
