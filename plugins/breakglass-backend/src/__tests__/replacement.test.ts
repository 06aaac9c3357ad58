import {
  expectNothingLeft,
  startHarness,
  until,
} from '../__testUtils__/harness';

const flight = { namespace: 'shop-prod' };
const live = { ...flight, mode: 'live' };
const refusal = (status, code, words) => ({
  status,
  code,
  message: expect.stringContaining(words),
});

async function startTeam(options) {
  const harness = await startHarness(options);
  const requester = harness.backend.as('requester');
  async function approved(terms) {
    const { id } = await requester.ask(terms);
    return harness.owner.post(`/sessions/${id}/approve`);
  }
  async function shellOf(terms) {
    const { id } = await approved(terms);
    await requester.start(id);
    return requester.attach(id);
  }
  /** Replaces each pod of shop-prod, and answers the new ones. */
  async function rollOut() {
    const { cluster } = harness;
    const old = cluster.list('pods', 'shop-prod');
    old.forEach(pod => cluster.delete(pod));
    await until(() => expect(cluster.podNames('shop-prod')).toHaveLength(2));
    return cluster.list('pods', 'shop-prod');
  }
  return { ...harness, requester, approved, shellOf, rollOut };
}

describe('an approval', () => {
  it("waits for its pod's replacement, starts on that, and the record names both", async () => {
    const harness = await startTeam();
    const { requester, approved, rollOut, cluster } = harness;
    const { id, workload } = await approved(live);
    expect(workload).toEqual({ kind: 'ReplicaSet', name: 'web' });
    const askedPodUid = cluster.get('pods', 'web-1', 'shop-prod').metadata.uid;
    const [stranger, next] = await rollOut();
    stranger.metadata.ownerReferences[0].name = 'another';
    const { status } = next;
    next.status = { phase: 'Pending' };

    await expect(requester.start(id)).rejects.toMatchObject(
      refusal(409, 'target-unusable', 'no running replacement for it yet'),
    );
    next.status = status;
    const pods = { pod: next.metadata.name, askedPod: 'web-1' };
    expect(await requester.start(id)).toMatchObject(pods);
    await requester.attach(id);
    expect(next.spec.ephemeralContainers).toHaveLength(1);
    await requester.end(id);

    expect((await requester.manifest(id)).target).toMatchObject({
      ...pods,
      podUid: next.metadata.uid,
      askedPodUid,
    });
    expect(await requester.events(id)).toContainEqual(
      expect.objectContaining({ type: 'start', details: pods }),
    );
  });

  it.each([
    ['has another image', ({ containers: [web] }) => (web.image = 'web:2')],
    [
      'has more to read: Secret keys at /keys in web',
      spec => {
        spec.volumes = [{ name: 'keys', secret: { secretName: 'keys' } }];
        spec.containers[0].volumeMounts = [
          { name: 'keys', mountPath: '/keys' },
        ];
      },
    ],
  ])('is void if the replacement %s', async (words, change) => {
    const { requester, approved, rollOut, cluster } = await startTeam();
    const { id } = await approved(flight);
    (await rollOut()).forEach(({ spec }) => change(spec));
    await expect(requester.start(id)).rejects.toMatchObject(
      refusal(409, 'target-changed', words),
    );
    expect((await requester.session(id)).state).toBe('cancelled');
    expect(cluster.writes).toEqual([]);
  });

  it('passes over a replacement in which someone else has a live session', async () => {
    const { requester, admin, approved, rollOut } = await startTeam();
    const { id } = await approved(live);
    const [taken, free] = (await rollOut()).map(
      ({ metadata }) => metadata.name,
    );
    await admin.ask({ ...live, pod: taken });
    expect((await requester.start(id)).pod).toBe(free);
  });
});

describe('a request for more', () => {
  it('leaves the shell open until the new one is ready, in the same pod, which is restarted only after both', async () => {
    const harness = await startTeam();
    const { requester, owner, shellOf, cluster, webhook } = harness;
    const first = await shellOf(live);
    const more = { ...live, replaces: first.id, destinations: ['db:5432'] };
    const { id, added } = await requester.ask(more);
    expect(added).toEqual([
      'the destination db:5432',
      '15 minutes from its start',
    ]);
    await expect(
      requester.ask({ ...more, pod: 'web-2' }),
    ).rejects.toMatchObject(refusal(409, 'busy', 'an open request'));
    await owner.post(`/sessions/${id}/approve`);

    const release = cluster.holdContainers();
    await requester.start(id);
    await requester.sees(id, { progress: { step: 'attach' } });
    first.type('echo $((6 * 7))\r');
    await first.shows(/42/);
    release();
    await requester.attach(id);
    await first.tells({ type: 'ended', reason: 'replaced' });
    expect(await requester.reaches(first.id, 'ended')).toMatchObject({
      replacedBy: id,
      podOutcome: { result: 'kept' },
    });
    expect(cluster.podNames('shop-prod')).toEqual(['web-1', 'web-2']);

    expect((await requester.end(id)).podOutcome.result).toBe('restarted');
    expect(await requester.manifest(first.id)).toMatchObject({
      replacedBy: id,
    });
    expect(await requester.manifest(id)).toMatchObject({ replaces: first.id });
    expect(webhook.alerts).toContainEqual(
      expect.objectContaining({
        title:
          'requester asks for more in their session on shop in lab/shop-prod',
        text: expect.stringContaining('It adds the destination db:5432'),
      }),
    );
    for (const each of [first.id, id])
      await requester.sees(each, { recording: { anchored: true } });
    await expectNothingLeft(harness);
  });

  it('whose start fails costs neither the shell nor the pod', async () => {
    const { owner, cluster } = await startTeam();
    const first = await owner.openShell({ mode: 'live' });
    cluster.nodeLacks = 'listener';
    const { id } = await owner.ask({ mode: 'live', replaces: first.id });
    await owner.start(id);
    expect((await owner.reaches(id, 'failed')).podOutcome.result).toBe('kept');
    first.type('echo $((6 * 7))\r');
    await first.shows(/42/);
    expect((await owner.session(first.id)).replacedBy).toBeUndefined();
  });

  it("replaces only one's own running session, in its own namespace, and goes with it if an admin ends that", async () => {
    const { requester, owner, admin, shellOf } = await startTeam();
    const { id: replaces } = await shellOf(flight);
    const notOwn = refusal(403, 'not-allowed', 'only a session of your own');
    for (const [person, terms, expected] of [
      [owner, {}, notOwn],
      [admin, { breakGlass: true }, notOwn],
      [requester, { replaces: '00000000-0000-4000-8000-000000000000' }, notOwn],
      [
        requester,
        { namespace: 'shop-dev' },
        refusal(400, 'malformed', 'lab/shop-prod'),
      ],
    ])
      await expect(
        person.ask({ ...flight, replaces, ...terms }),
      ).rejects.toMatchObject(expected);

    const { id } = await requester.ask({ ...flight, replaces });
    await admin.end(replaces);
    expect(await requester.session(id)).toMatchObject({
      state: 'cancelled',
      error: { message: expect.stringContaining('admin ended the session') },
    });
    await expect(requester.ask({ ...flight, replaces })).rejects.toMatchObject(
      refusal(409, 'wrong-state', 'cannot replace'),
    );
  });

  it('that is already starting is stopped too when an admin ends the first', async () => {
    const { owner, admin, cluster } = await startTeam();
    const first = await owner.openShell();
    const { id } = await owner.ask({ replaces: first.id });
    cluster.holdContainers();
    await owner.start(id);
    await admin.post(`/sessions/${first.id}/end`);
    expect((await owner.session(id)).endReason).toBe('terminated');
  });

  it('can be started after the session that it was to replace has ended', async () => {
    const { requester, approved, shellOf } = await startTeam();
    const first = await shellOf(live);
    const { id } = await approved({ ...live, replaces: first.id });
    expect((await requester.end(first.id)).podOutcome.result).toBe('restarted');
    expect((await requester.start(id)).askedPod).toBe('web-1');
    await requester.sees(first.id, { endReason: 'ended', replacedBy: id });
  });
});

describe('a person', () => {
  it('works on Ground while a request waits, and then starts that only once the first has ended', async () => {
    const { requester, owner } = await startTeam();
    const { id } = await requester.ask(flight);
    const shell = await requester.openShell();
    await owner.post(`/sessions/${id}/approve`);
    await expect(requester.start(id)).rejects.toMatchObject(
      refusal(409, 'busy', 'open session in shop-dev'),
    );
    await requester.end(shell.id);
    expect((await requester.start(id)).state).toMatch(/starting|active/);
  });

  it('compares replicas, up to limits.sessionsPerPerson', async () => {
    const { owner } = await startTeam({
      settings: { limits: { sessionsPerPerson: 2 } },
    });
    for (const pod of ['web-1', 'web-2'])
      await owner.openShell({ mode: 'live', pod });
    await expect(owner.ask()).rejects.toMatchObject(
      refusal(409, 'busy', 'sessionsPerPerson is 2'),
    );
  });
});
