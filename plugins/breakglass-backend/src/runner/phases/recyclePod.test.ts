import { eachDatabase, openStore } from '../../__testUtils__/databases';
import { ClusterError } from '../../cluster/ClusterError';
import { DbMutex } from '../../database/DbMutex';
import { recyclePod } from './recyclePod';

describe.each(eachDatabase)('on %s, a live pod', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  /** Ends a session on each of the first `count` of a workload's two ready pods, all at once. */
  async function end(
    count,
    {
      tier = 'flight',
      expiresAt = Infinity,
      evictPod = undefined,
      hasCluster = true,
      confirmed = true,
      shellMayRun = true,
      onlyProbed = false,
      others = [],
      ...more
    } = {},
  ) {
    const pods = ['web-1', 'web-2'].map(name => ({
      metadata: {
        name,
        uid: name,
        ownerReferences: [{ kind: 'ReplicaSet', uid: 'set', controller: true }],
      },
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    }));
    let alive = pods;
    const cluster = {
      hasGrant: async () => true,
      pods: async () => alive,
      evictPod:
        evictPod ??
        (async ({ name }) => {
          // Long enough for the other session to look at the workload, if nothing holds it back.
          await new Promise(resolve => setTimeout(resolve, 200));
          alive = alive.filter(pod => pod.metadata.name !== name);
        }),
    };
    const ports = {
      // Each look at the clock takes a few seconds, so that nothing waits long.
      clock: () => (lab.time.now += 4000),
      settings: {},
      mutex: new DbMutex(lab),
    };
    const outcomes = await Promise.all(
      pods.slice(0, count).map(pod => {
        const { name } = pod.metadata;
        const session = {
          mode: 'live',
          restart: true,
          pod: name,
          tier,
          expiresAt,
          activeAt: 0,
          ...more,
        };
        return recyclePod(
          { session, ports, lease: { othersInPod: async () => others } },
          {
            cluster,
            hasCluster,
            podName: { name },
            pod: async () => (onlyProbed ? undefined : pod),
            hasProbe: async () => onlyProbed,
            shellMayRun: async () => shellMayRun,
          },
          { confirmed },
        );
      }),
    );
    return {
      outcomes,
      results: outcomes.map(({ result }) => result).sort(),
      alive: alive.length,
    };
  }

  it('that is the last ready one on Flight is kept, even when two sessions end together', async () => {
    expect(await end(2)).toMatchObject({
      results: ['kept', 'restarted'],
      alive: 1,
    });
  });

  it('on Ground is restarted regardless', async () => {
    expect(await end(2, { tier: 'ground' })).toMatchObject({
      results: ['restarted', 'restarted'],
      alive: 0,
    });
  });

  it.each([
    ['kept', { endReason: 'disconnected' }],
    ['kept', { endReason: 'idle' }],
    ['kept', { endReason: 'expired' }],
    ['kept', { endReason: 'shell-lost', confirmed: false, shellMayRun: false }],
    [
      'kept',
      { endReason: 'start-failed', confirmed: false, activeAt: undefined },
    ],
    ['kept', { endReason: 'disconnected', processAccess: true }],
    ['restarted', { endReason: 'disconnected', processControl: true }],
    ['restarted', { endReason: 'expired', confirmed: false }],
    ['restarted', { endReason: 'ended' }],
    ['restarted', { endReason: 'exited' }],
    ['restarted', { endReason: 'terminated' }],
    ['restarted', { endReason: 'locked' }],
    [
      'kept',
      {
        endReason: 'replaced',
        replacedBy: 'next',
        others: [{ id: 'next', state: 'ending' }],
      },
    ],
    ['kept', { endReason: 'replaced', replacedBy: 'in-a-copy' }],
    [
      'restarted',
      { endReason: 'replaced', replacedBy: 'in-a-copy', processControl: true },
    ],
    [
      'kept',
      { endReason: 'ended', others: [{ id: 'before', state: 'active' }] },
    ],
    [
      'kept',
      { endReason: 'idle', others: [{ id: 'before', replacedBy: 'this' }] },
    ],
    [
      'restarted',
      {
        endReason: 'idle',
        others: [{ id: 'before', replacedBy: 'this', processControl: true }],
      },
    ],
  ])('is %s after %j', async (result, ending) => {
    expect((await end(1, ending)).results).toEqual([result]);
  });

  it('is neither kept nor restarted while the session that replaces this one is starting', async () => {
    await expect(end(1, { others: [{ state: 'starting' }] })).rejects.toThrow(
      'still starting',
    );
  });

  it('is kept once the grant has expired', async () => {
    expect(await end(1, { expiresAt: lab.time.now })).toMatchObject({
      outcomes: [{ message: expect.stringContaining('already expired') }],
      alive: 2,
    });
  });

  it('is kept when its cluster has left the settings', async () => {
    expect((await end(1, { hasCluster: false })).outcomes).toEqual([
      {
        result: 'kept',
        message: expect.stringContaining('no longer configured'),
      },
    ]);
  });

  it('is kept if the cluster refuses, and tried again if it is down', async () => {
    const failing = status => ({
      evictPod: () =>
        Promise.reject(new ClusterError('lab', 'delete it', 'no', status)),
    });
    expect((await end(1, failing(403))).outcomes).toEqual([
      {
        result: 'kept',
        message: expect.stringContaining('refused to delete it: no'),
      },
    ]);
    await expect(end(1, failing(503))).rejects.toThrow('could not be asked');
  });

  it('that got only a user probe is kept, and said to have it', async () => {
    const { outcomes } = await end(1, {
      onlyProbed: true,
      activeAt: undefined,
    });
    expect(outcomes).toEqual([
      {
        result: 'kept',
        message: expect.stringContaining("find out the app's user stays"),
      },
    ]);
  });
});
