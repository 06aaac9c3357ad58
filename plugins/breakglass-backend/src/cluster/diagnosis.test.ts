import { diagnoseLoss, diagnoseStart } from './diagnosis';
import { summarize } from './podStatus';
import { isLastReady, whyNotReplaced } from './recycle';

const withStatus = status => ({ metadata: { name: 'web' }, status });
const debugIn = state =>
  withStatus({ ephemeralContainerStatuses: [{ name: 'debug', state }] });
const event = (reason, second) => ({
  reason,
  message: `${reason}!`,
  lastTimestamp: new Date(second * 1000),
});

describe('a start', () => {
  it.each([
    [
      'an image that cannot be pulled',
      debugIn({ waiting: { reason: 'ErrImagePull', message: 'not found' } }),
      [],
      'failed',
      'ErrImagePull: not found',
    ],
    [
      'a container that exits',
      debugIn({ terminated: { exitCode: 128, reason: 'StartError' } }),
      [],
      'failed',
      'code 128 (StartError)',
    ],
    [
      'an init step that fails',
      withStatus({
        initContainerStatuses: [
          {
            name: 'migrate',
            state: { terminated: { exitCode: 1, reason: 'Error' } },
          },
        ],
      }),
      [],
      'failed',
      'Container migrate stopped',
    ],
    [
      'a pod that the node rejects',
      withStatus({ phase: 'Failed', reason: 'OutOfcpu', message: 'no room' }),
      [],
      'failed',
      'OutOfcpu: no room',
    ],
    ['a pod that is gone', undefined, [], 'failed', 'no longer exists'],
    [
      'no node',
      withStatus({}),
      [event('FailedScheduling', 1)],
      'stalled',
      'FailedScheduling!',
    ],
    [
      'a node on its way',
      withStatus({}),
      [event('TriggeredScaleUp', 1), event('FailedScheduling', 2)],
      'progressing',
      'FailedScheduling!',
    ],
    [
      'a mount that recovered',
      withStatus({}),
      [event('Pulling', 2), event('FailedMount', 1)],
      'progressing',
      'Pulling!',
    ],
  ])(
    'with %s is judged in the words of the cluster',
    (_case, pod, events, outlook, words) => {
      expect(diagnoseStart(pod, 'debug', events)).toEqual({
        outlook,
        detail: expect.stringContaining(words),
      });
    },
  );
});

it("a live start goes on while one of the app's sidecars restarts", () => {
  const pod = {
    spec: { ephemeralContainers: [{ name: 'debug' }] },
    status: {
      initContainerStatuses: [
        { name: 'proxy', state: { terminated: { exitCode: 1 } } },
      ],
    },
  };
  expect(diagnoseStart(pod, 'debug', []).outlook).toBe('progressing');
});

describe('a running session', () => {
  const app = { name: 'web', containerId: 'first' };
  const appIn = (containerID, more = {}) =>
    withStatus({
      containerStatuses: [
        { name: 'web', containerID, state: { running: {} }, ...more },
      ],
    });

  it('goes on while its pod is as it was', () => {
    expect(diagnoseLoss(appIn('first'), 'debug', app)).toBeUndefined();
  });

  it('is lost when a live app restarts, but not when the app in a copy does', () => {
    const pod = appIn('second', {
      lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } },
    });
    expect(diagnoseLoss(pod, 'debug', app)).toEqual({
      reason: 'container-restarted',
      detail: 'Container web stopped with code 137 (OOMKilled).',
    });
    expect(diagnoseLoss(pod, 'debug')).toBeUndefined();
  });

  it.each([
    [0, 'shell-lost', 'could not record why'],
    [10, 'shell-lost', 'away for too long'],
    [11, 'expired', ''],
    [12, 'output-cap', ''],
    [13, 'exited', ''],
    [137, 'shell-lost', 'code 137'],
  ])(
    'whose supervisor left with status %i ends as %s',
    (exitCode, reason, words) => {
      const { detail = '', ...ending } = diagnoseLoss(
        withStatus({
          ephemeralContainerStatuses: [
            { name: 'debug', state: { terminated: { exitCode } } },
          ],
        }),
        'debug',
      );
      expect([ending, detail]).toEqual([
        { reason },
        expect.stringContaining(words),
      ]);
    },
  );

  it('is lost when the pod is evicted', () => {
    expect(
      diagnoseLoss(
        withStatus({
          phase: 'Failed',
          reason: 'Evicted',
          message: 'low on memory',
        }),
        'debug',
        app,
      ),
    ).toEqual({ reason: 'pod-gone', detail: 'Evicted: low on memory' });
  });
});

describe('a restart', () => {
  const pod = (
    uid,
    ready,
    owner = { kind: 'ReplicaSet', uid: 'set' },
    more = {},
  ) => ({
    metadata: {
      name: uid,
      uid,
      ownerReferences: [{ ...owner, controller: true }],
      ...more,
    },
    status: {
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
    },
  });
  const self = pod('self', true);

  it.each([
    ['is ready', pod('other', true), false],
    ['is not ready', pod('other', false), true],
    [
      'is being deleted',
      pod('other', true, undefined, { deletionTimestamp: new Date(0) }),
      true,
    ],
    [
      "is another workload's",
      pod('other', true, { kind: 'ReplicaSet', uid: 'another' }),
      true,
    ],
  ])('knows the last ready pod when the other %s', (_case, other, last) => {
    expect(isLastReady(self, [self, other])).toBe(last);
  });

  it('is left out for a pod that nothing is known to replace', () => {
    expect(whyNotReplaced(self)).toBeUndefined();
    expect(whyNotReplaced({ metadata: { name: 'bare' } })).toContain(
      'No controller would replace bare',
    );
    expect(
      whyNotReplaced(pod('run', true, { kind: 'Job', name: 'import' })),
    ).toContain('belongs to Job import');
  });
});

it('a crashing pod is summarized with its restarts and last exit', () => {
  const terminated = { exitCode: 1, reason: 'Error', finishedAt: new Date(0) };
  expect(
    summarize({
      metadata: {
        name: 'web',
        annotations: { 'kubectl.kubernetes.io/default-container': 'app' },
      },
      spec: {
        containers: [
          { name: 'proxy', image: 'proxy:1' },
          { name: 'app', image: 'app:1' },
        ],
      },
      status: {
        phase: 'Running',
        containerStatuses: [
          { name: 'proxy', restartCount: 0, state: { running: {} } },
          {
            name: 'app',
            restartCount: 4,
            state: { waiting: { reason: 'CrashLoopBackOff' } },
            lastState: { terminated },
          },
        ],
      },
    }),
  ).toEqual({
    name: 'web',
    status: 'CrashLoopBackOff',
    ready: false,
    restarts: 4,
    lastExit: {
      container: 'app',
      reason: 'Error',
      code: 1,
      at: '1970-01-01T00:00:00.000Z',
    },
    containers: [
      { name: 'app', image: 'app:1', running: false },
      { name: 'proxy', image: 'proxy:1', running: true },
    ],
  });
});
