import {
  describeOnPostgres,
  expectGone,
  expectNothingLeft,
  expectWholeRecording,
  startHarness,
  until,
} from '../__testUtils__/harness';
import { minutes, seconds } from '../clock';

/** Brings a service back, and skips the rests that its failures have earned. */
async function restore({ backend, clock }, service) {
  await service.up();
  await backend.sweep();
  clock.advance(15 * seconds);
}

it('a portal with no store refuses every request', async () => {
  const { owner } = await startHarness({ settings: { recordings: undefined } });
  await expect(owner.ask()).rejects.toMatchObject({
    status: 503,
    code: 'not-configured',
    message: expect.stringContaining('recordings are not configured'),
  });
});

it('with the store down, Start fails with that cause, the cluster is untouched, and the approval is not spent', async () => {
  const { backend, owner, store, cluster, clock } = await startHarness();
  async function failToStart(client, mode) {
    const { id } = await client.ask({ mode });
    await expect(client.start(id)).rejects.toMatchObject({
      status: 503,
      code: 'store-unavailable',
      message: expect.stringMatching(/recording store .*ECONNREFUSED/),
    });
    expect(await client.session(id)).toMatchObject({
      state: 'approved',
      error: { code: 'store-unavailable' },
      actions: ['cancel', 'start'],
    });
    return id;
  }

  store.down();
  const [copy] = await clock.advanceUntil(
    Promise.all([
      failToStart(owner, 'copy'),
      failToStart(backend.as('requester'), 'live'),
    ]),
    1 * minutes,
  );
  expect(cluster.writes).toEqual([]);

  await store.up();
  await owner.start(copy);
  await owner.attach(copy);
  expect((await owner.end(copy)).error).toBeUndefined();
});

it('with the store and the log down at the end, the cluster is cleaned at once, and the recording sealed and anchored as they return', async () => {
  const harness = await startHarness();
  const { owner, store, rekor, cluster } = harness;
  const shell = await owner.openShell();
  const { id } = shell;

  store.down();
  rekor.down();
  await shell.run('echo during the outage');
  expect((await owner.end(id)).recording.sha256).toBeUndefined();
  expect(cluster.leftovers).toEqual([]);
  await owner.sees(id, { delay: expect.stringContaining('recording store') });

  await store.up();
  await owner.sees(id, { actions: ['play'] });
  expect((await owner.recording(id)).output.equals(shell.bytes)).toBe(true);
  await owner.sees(id, {
    recording: {
      anchored: false,
      whyNotAnchored: expect.stringMatching(/Rekor at .*ECONNREFUSED/),
    },
  });

  await restore(harness, rekor);
  await owner.sees(id, { recording: { anchored: true } });
});

it.each([
  ['store', ['sealing', 'shipping'], { delay: expect.any(String) }],
  ['rekor', ['anchoring'], { state: 'ended' }],
  ['cluster', ['cleanup'], { delay: expect.any(String) }],
])(
  'a session outlasts the loss of the %s, in mid-stream and again at the end, and the metrics show what waits',
  async (name, works, heldUp) => {
    const harness = await startHarness();
    const { backend, owner, clock, [name]: service } = harness;
    const { metrics } = backend;
    const backlog = async gauge => {
      const values = await metrics.gauge(gauge);
      return works.map(work => values[work]);
    };
    const shell = await owner.openShell({ mode: 'live', restart: false });
    const pid = await shell.leaveProcess();
    await shell.startCounting();
    expect((await metrics.gauge('open_sessions')).active).toBe(1);

    service.down();
    await (name === 'cluster'
      ? shell.tells({ type: 'status', connected: false })
      : shell.showsMore());
    await service.up();
    await shell.expectUnbrokenCount();

    service.down();
    await owner.post(`/sessions/${shell.id}/end`);
    await until(async () => expect(await backlog('backlog')).not.toContain(0));
    await owner.sees(shell.id, heldUp);
    clock.advance(4 * seconds);
    for (const age of await backlog('backlog_age_seconds'))
      expect(age).toBeGreaterThan(3);

    await restore(harness, service);
    await expectWholeRecording(shell);
    await expectNothingLeft(harness);
    await expectGone(pid);
    await until(async () =>
      expect(await backlog('backlog')).toEqual(works.map(() => 0)),
    );
    expect(metrics.recorded('time_to_prompt_seconds')).toHaveLength(1);
    expect(metrics.recorded('relay_delay_seconds').length).toBeGreaterThan(5);
  },
);

it('a million lines come through whole, once and in order, over reloads and the loss of the API server and the backend', async () => {
  const { backend, owner, cluster } = await startHarness();
  const lines = 1_000_000;
  const shell = await owner.openShell({ mode: 'live' });
  // Reading only so far holds the stream, so that every fault falls in the middle of it.
  const receive = bytes => shell.readTo(shell.offset + bytes);
  await receive(0);
  shell.type(`echo; echo 'FIR'ST; seq ${lines}; echo 'LA'ST\r`);

  for (let reload = 0; reload < 3; reload++) {
    await receive(500_000);
    shell.socket.terminate();
    await shell.connect();
  }

  await receive(500_000);
  cluster.down();
  await shell.tells({
    type: 'status',
    connected: false,
    detail: expect.stringContaining('ECONNREFUSED'),
  });
  await cluster.up();

  await receive(1_000_000);
  await backend.kill();
  await backend.start();
  await shell.connect();
  expect(shell.bytes.includes('LAST')).toBe(false);

  await shell.readTo(Infinity);
  await shell.shows('LAST');
  await owner.end(shell.id);
  await shell.closed;

  const numbers = Array.from({ length: lines }, (_, n) => `${n + 1}\n`);
  expect(shell.text.includes(`FIRST\n${numbers.join('')}LAST\n`)).toBe(true);
  const { output } = await owner.recording(shell.id);
  expect(output.equals(shell.bytes)).toBe(true);
});

it('an attach that the API server refuses shows its reason, and the session can still be ended', async () => {
  const { backend, owner, cluster } = await startHarness();
  const shell = await owner.openShell();

  cluster.delete(cluster.get('rolebindings', `tower-breakglass-${shell.id}`));
  await backend.stop();
  expect(await shell.closed).toBe(1012);
  await backend.start();
  await shell.connect();
  await shell.tells({
    type: 'status',
    connected: false,
    detail: expect.stringMatching(/refused to attach .*pods\/attach/),
  });
  expect((await owner.end(shell.id)).podOutcome).toEqual({
    result: 'kept',
    message: expect.stringContaining('The reaper deletes it'),
  });
});

it('no session starts while a policy is weakened', async () => {
  const { owner, cluster } = await startHarness();
  const { spec } = cluster.get(
    'validatingadmissionpolicybindings',
    'tower-breakglass-debug-container',
  );
  const { id } = await owner.ask();

  spec.validationActions = ['Warn'];
  await expect(owner.start(id)).rejects.toMatchObject({
    status: 503,
    code: 'policies-differ',
    message: expect.stringContaining(
      'tower-breakglass-debug-container differs at spec.validationActions',
    ),
  });
  expect(cluster.writes).toEqual([]);

  spec.validationActions = ['Deny'];
  await owner.start(id);
  await owner.reaches(id, 'active');
  await owner.end(id);
});

it('each step is an audit event, and a journal that fails stops the session before a byte goes unrecorded', async () => {
  const { backend, owner, admin, cluster, backstage } = await startHarness();
  const shell = await owner.openShell({ mode: 'live', restart: false });
  const { id } = shell;
  const pid = await shell.leaveProcess();
  const bash = Number(await shell.run('echo $$'));
  expect(bash).toBeGreaterThan(1);
  await expect(
    backend.as('outsider').post(`/sessions/${id}/end`),
  ).rejects.toMatchObject({ status: 403 });

  await backend.sql(
    "create trigger full before insert on journal begin select raise(fail, 'the disk is full'); end",
  );
  shell.type('echo unrecorded\r');
  await shell.tells({ type: 'ended', reason: 'recording-failed' });
  const { endDetail } = await owner.reaches(id, 'ended');
  expect(endDetail).toContain('the disk is full');
  await Promise.all([bash, pid].map(expectGone));
  expect(cluster.leftovers).toEqual([]);
  expect(shell.text).not.toContain('unrecorded');
  expect((await owner.recording(id)).output.equals(shell.bytes)).toBe(true);

  const events = (await admin.events(id))
    // The anchor's place among the last three is the log's to decide.
    .filter(({ type }) => type !== 'anchor')
    .map(({ type, actor }) => [type, actor?.split('/')[1]]);
  expect(events).toEqual([
    ['request', 'owner'],
    ['start', 'owner'],
    ['activate', undefined],
    ['attach', 'owner'],
    ['refusal', 'outsider'],
    ['end', undefined],
    ['seal', undefined],
    ['finish', undefined],
    ['download', 'owner'],
  ]);
  expect(backstage.auditor.createEvent).toHaveBeenCalledWith(
    expect.objectContaining({
      eventId: 'session-finish',
      meta: expect.objectContaining({ sessionId: id }),
    }),
  );
});

describeOnPostgres('on PostgreSQL', () => {
  const options = { database: 'PostgreSQL' };

  it('the loss of the database stops the session before a byte goes unrecorded', async () => {
    const harness = await startHarness(options);
    const { backend, owner, database } = harness;
    const shell = await owner.openShell({ mode: 'live', restart: false });
    const pid = await shell.leaveProcess();
    await shell.startCounting();

    database.down();
    await shell.tells({ type: 'ended', reason: 'recording-failed' });
    await database.up();
    await expectWholeRecording(shell);
    await expectNothingLeft(harness);
    await expectGone(pid);
    expect(backend.metrics.recorded('time_to_prompt_seconds')).toHaveLength(1);
  });

  it('a journal that failed stays the reason, though End reached the database first', async () => {
    const { backend, owner } = await startHarness(options);
    const shell = await owner.openShell({ mode: 'live' });
    await backend.sql(`
      create function refuse() returns trigger language plpgsql as $$ begin raise 'the disk is full'; end $$;
      create trigger refuse before insert on journal for each row execute function refuse();
      create trigger refuse before update on sessions
        for each row when (old.state = 'active' and new.end_reason = 'recording-failed') execute function refuse();`);
    shell.type('x');
    await shell.tells({ type: 'ended', reason: 'recording-failed' });

    expect(await owner.end(shell.id)).toMatchObject({
      endReason: 'recording-failed',
      endDetail: expect.stringContaining('the disk is full'),
    });
    const { manifest } = await owner.get(`/sessions/${shell.id}/manifest`);
    expect(JSON.parse(manifest).end.reason).toBe('recording-failed');
  });

  /** Starts a session, and resets this many connections to the cluster from its grant on. */
  async function startWithResets({ backend, owner }, resets) {
    const { id } = await owner.ask();
    const frozen = backend.freezeBefore('update', '"step":"grant"');
    const started = owner.start(id);
    await frozen;
    backend.links.cluster.resetNext(resets);
    backend.thaw();
    return started;
  }

  it('a start outlasts connections to the cluster and the database that are reset', async () => {
    const harness = await startHarness(options);
    const { backend, owner } = harness;
    // A sequence is not rolled back, so the database cuts one connection of the start, and no more.
    await backend.sql(`
      create sequence cuts;
      create function cut() returns trigger language plpgsql as $$ begin
        if nextval('cuts') = 1 then perform pg_terminate_backend(pg_backend_pid()); end if;
        return new;
      end $$;
      create trigger cut before update on sessions
        for each row when (new.progress like '%"launch"%') execute function cut();`);

    const { id } = await startWithResets(harness, 8);
    await owner.reaches(id, 'active');
    expect(backend.links.cluster.resetsLeft).toBe(0);
    await owner.end(id);
  });

  it('a start that a longer outage of the cluster fails can be tried again', async () => {
    const harness = await startHarness(options);
    const { backend, owner, cluster, clock } = harness;

    const { id } = await startWithResets(harness, Infinity);
    await clock.advanceUntil(owner.reaches(id, 'ending'), 1 * minutes);
    backend.links.cluster.resetNext(0);
    const { error } = await owner.reaches(id, 'approved');
    expect(error.code).toBe('cluster-unavailable');
    expect(cluster.leftovers).toEqual([]);

    await owner.start(id);
    const shell = await owner.attach(id);
    expect(await shell.run('echo the second try')).toBe('the second try');
    await owner.end(id);
    expect(`${(await owner.recording(id)).output}`).toContain('the second try');
  });
});
