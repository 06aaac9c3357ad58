import { serve } from '../__testUtils__/serve';
import { Cluster } from './Cluster';
import { Connection } from './credentials/Connection';
import { fixed } from './credentials/Credential';

const status = (code, reason, message, details?) => ({
  code,
  body: { kind: 'Status', status: 'Failure', code, reason, message, details },
});
const created = { code: 201, body: {} };
const page = (pod, next?) => ({
  code: 200,
  body: { items: [{ metadata: { name: pod } }], metadata: { continue: next } },
});
const name = { namespace: 'shop', name: 'web' };

/** An API server that gives these answers in turn, and then the last one for ever. */
async function clusterAnswering(...answers) {
  const asked = [];
  const server = await serve(({ url }, response) => {
    const { code, body, headers } =
      answers[Math.min(asked.push(url), answers.length) - 1];
    if (!code) {
      response.socket.resetAndDestroy();
      return;
    }
    const isText = typeof body === 'string';
    response
      .writeHead(code, {
        'content-type': isText ? 'text/plain' : 'application/json',
        ...headers,
      })
      .end(isText ? body : JSON.stringify(body));
  });
  const connection = new Connection(
    { name: 'prod', server, skipTLSVerify: true },
    fixed({ token: 'a-token' }),
  );
  return { cluster: new Cluster('prod', false, 'portal', connection), asked };
}

it('a connection that is reset is made again, a few times', async () => {
  const reset = {};
  const once = await clusterAnswering(reset, created);
  await once.cluster.createGrant('shop', {});
  expect(once.asked).toHaveLength(2);
  const always = await clusterAnswering(reset);
  await expect(always.cluster.createGrant('shop', {})).rejects.toMatchObject({
    code: 'cluster-unavailable',
  });
  expect(always.asked).toHaveLength(3);
});

describe('an eviction', () => {
  const evict = async (...answers) =>
    (await clusterAnswering(...answers)).cluster.evictPod(name, 'uid', false);
  const conflict = status(409, 'Conflict', 'try again');
  const pod = uid => ({ code: 200, body: { metadata: { uid } } });

  it('that is taken, or whose pod is gone or replaced, meets no objection', async () => {
    expect(await evict(created)).toBeUndefined();
    expect(await evict(status(404, 'NotFound', 'no pod'))).toBeUndefined();
    expect(await evict(conflict, pod('newer'))).toBeUndefined();
    await expect(evict(conflict, pod('uid'))).rejects.toThrow('try again');
  });

  it("answers a webhook's or two budgets' objection, and throws an outage", async () => {
    expect(await evict(status(429, '', 'The operator moves it.'))).toBe(
      'The operator moves it',
    );
    expect(
      await evict(
        status(500, '', 'This pod has more than one PodDisruptionBudget'),
      ),
    ).toContain('more than one');
    await expect(evict(status(500, '', 'etcd is down'))).rejects.toThrow(
      'could not be asked',
    );
  });
});

describe('a busy API server', () => {
  const busy = seconds => ({
    code: 429,
    body: 'Too many requests, please try again later.',
    headers: { 'retry-after': seconds },
  });

  it('is asked again for the page that it put off', async () => {
    const { cluster, asked } = await clusterAnswering(
      page('a', 'more'),
      busy('0'),
      page('b'),
    );
    const pods = await cluster.pods('shop');
    expect(pods.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
    expect(asked.map(url => url.includes('continue=more'))).toEqual([
      false,
      true,
      true,
    ]);
  });

  it('is unavailable when it asks for a long wait', async () => {
    const { cluster } = await clusterAnswering(busy('32'));
    await expect(cluster.pod(name)).rejects.toMatchObject({
      code: 'cluster-unavailable',
      message: expect.stringContaining('Too many requests'),
    });
  });
});

describe('a list whose next page has expired', () => {
  const expired = status(410, 'Expired', 'the continue parameter is too old');

  it('is read again from its start, without what it had', async () => {
    const { cluster, asked } = await clusterAnswering(
      page('gone', 'old'),
      expired,
      page('a', 'new'),
      page('b'),
    );
    const pods = await cluster.pods('shop');
    expect(pods.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
    expect(asked.map(url => /continue=(\w+)/.exec(url)?.[1])).toEqual([
      undefined,
      'old',
      undefined,
      'new',
    ]);
  });

  it('fails the second time', async () => {
    const first = page('a', 'old');
    const { cluster } = await clusterAnswering(
      first,
      expired,
      first,
      expired,
      page('b'),
    );
    await expect(cluster.pods('shop')).rejects.toThrow('too old');
  });
});

describe('a 409', () => {
  const quotaRace = status(409, 'Conflict', 'the object has been modified', {
    kind: 'resourcequotas',
  });

  it.each(['createCopy', 'createGrant'])(
    'from a race for the quota makes %s try again',
    async create => {
      const { cluster, asked } = await clusterAnswering(quotaRace, created);
      await cluster[create]('shop', {});
      expect(asked).toHaveLength(2);
    },
  );

  it('for a copy that is already there is a success', async () => {
    const { cluster, asked } = await clusterAnswering(
      status(409, 'AlreadyExists', 'already exists', { kind: 'pods' }),
    );
    await cluster.createCopy('shop', {});
    expect(asked).toHaveLength(1);
  });

  it('for a newer pod of the same name ends a deletion, and refuses a debug container', async () => {
    const { cluster } = await clusterAnswering(
      status(409, 'Conflict', 'Precondition failed: UID', { kind: 'Pod' }),
    );
    await cluster.deletePod(name, 'old');
    await expect(
      cluster.addContainer(name, 'old', { name: 'debug' }),
    ).rejects.toThrow('refused to add the debug container: Precondition');
  });
});

describe('a 404', () => {
  it("in the API server's words means that the grant is gone", async () => {
    const { cluster } = await clusterAnswering(
      status(404, 'NotFound', 'not found'),
    );
    await cluster.deleteGrant(name);
    expect(await cluster.hasGrant(name)).toBe(false);
  });

  it.each([
    ['default backend - 404', 'default backend - 404'],
    [{ error: 'no route' }, '{"error":"no route"}'],
    ['', 'it answered 404'],
  ])('of %j from a proxy does not', async (body, words) => {
    const { cluster } = await clusterAnswering({ code: 404, body });
    await expect(cluster.deleteGrant(name)).rejects.toMatchObject({
      code: 'cluster-unavailable',
      message: `Cluster prod could not be asked to delete the grant: ${words}`,
    });
  });
});

it("a call with a person's token has a time limit too", async () => {
  const { cluster } = await clusterAnswering(created);
  await cluster.createAttestation('shop', {}, 'their-token');
  const timeout = jest
    .spyOn(AbortSignal, 'timeout')
    .mockReturnValue(AbortSignal.abort(new Error('time is up')));
  await expect(
    cluster.createAttestation('shop', {}, 'their-token'),
  ).rejects.toThrow('could not be asked to take the sign-in: time is up');
  timeout.mockRestore();
});
