import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  describeOnPostgres,
  expectNothingLeft,
  startHarness,
  until,
} from '../__testUtils__/harness';
import { minutes, pause, seconds } from '../clock';

const directory = mkdtempSync(join(tmpdir(), 'streams-'));
afterAll(() => rmSync(directory, { recursive: true }));

function fileOf(bytes, name = 'heap.bin') {
  const [path, content] = [join(directory, name), randomBytes(bytes)];
  writeFileSync(path, content);
  return { path, content };
}
const hashOf = content => createHash('sha256').update(content).digest('hex');
const fileAt = (id, path) =>
  `/sessions/${id}/file?${new URLSearchParams({ path })}`;

async function open(client, terms = {}) {
  const { id } = await client.ask(terms);
  await client.start(id);
  await client.reaches(id, 'active');
  return id;
}

async function castOf(client, id) {
  const cast = await client.download(`/sessions/${id}/recording`);
  return `${cast}`.trimEnd().split('\n').slice(1).map(JSON.parse);
}

it('a command is recorded exactly, is drawn harmlessly, and leaves the terminal alone', async () => {
  const harness = await startHarness();
  const { owner } = harness;
  const shell = await owner.openShell();
  const script = `cat; printf '\\377\\033[2J' >&2; exit 7`;
  expect(
    await owner.post(`/sessions/${shell.id}/run`, {
      argv: ['sh', '-c', script],
      stdin: 'héllo\n',
    }),
  ).toEqual({ exitCode: 7, stdout: 'héllo\n', stderr: '\ufffd\x1b[2J' });
  expect(await shell.run('echo mine')).toBe('mine');
  expect(shell.text).not.toContain('héllo');
  await owner.end(shell.id);

  const cast = await castOf(owner, shell.id);
  const pieces = cast.filter(([, code]) => code === 'c');
  expect(pieces.map(([, , text]) => JSON.parse(text))).toEqual(
    expect.arrayContaining([
      { command: 1, argv: ['sh', '-c', script] },
      { command: 1, pipe: 'stdin', text: 'héllo\n' },
      { command: 1, pipe: 'stdout', text: 'héllo\n' },
      { command: 1, pipe: 'stderr', base64: '/xtbMko=' },
      { command: 1, exitCode: 7 },
    ]),
  );
  const drawn = `${(await owner.recording(shell.id)).output}`;
  expect(drawn).toContain('héllo\r\n');
  expect(drawn).toContain('\ufffd␛[2J');
  await expectNothingLeft(harness);
});

it('a command is stopped at its limits, by name', async () => {
  const { owner } = await startHarness({
    settings: { limits: { runOutputBytes: 1000 } },
  });
  const id = await open(owner);
  const run = body => owner.post(`/sessions/${id}/run`, body);
  expect(await run({ argv: ['yes'] })).toEqual({
    stopped: 'It printed more than the limit of 1000 bytes.',
    stdout: 'y\n'.repeat(500),
    stderr: '',
  });
  expect(await run({ argv: ['sleep', '600'], timeoutSeconds: 1 })).toEqual({
    stopped: 'It ran for longer than 1 seconds.',
    stdout: '',
    stderr: '',
  });
  await expect(run({ argv: [] })).rejects.toThrow('must name a program');
  await expect(run({ argv: ['x'.repeat(20_000)] })).rejects.toMatchObject({
    status: 413,
  });
});

it('only the requester runs a command or takes a file, and only while the session is active', async () => {
  const { owner, admin, backend } = await startHarness();
  const { path } = fileOf(10);
  const { id } = await owner.ask({ downloads: true });
  const tries = client => [
    client.post(`/sessions/${id}/run`, { argv: ['true'] }),
    client.download(fileAt(id, path)),
  ];
  const statuses = async client =>
    (await Promise.allSettled(tries(client))).map(
      ({ reason }) => reason?.status ?? 200,
    );
  expect(await statuses(owner)).toEqual([409, 409]);
  await owner.start(id);
  await owner.reaches(id, 'active');
  expect(await statuses(owner)).toEqual([200, 200]);
  expect(await statuses(admin)).toEqual([403, 403]);
  expect(await statuses(backend.as('requester'))).toEqual([403, 403]);
  await owner.end(id);
  expect(await statuses(owner)).toEqual([409, 409]);
});

it('a download is in the manifest with its hash, also when it is resumed, and its content is nowhere', async () => {
  const { owner, backend } = await startHarness();
  const id = await open(owner, { downloads: true });
  const name = 'a "b"\r\nX-Evil: <é>.bin';
  const { path, content } = fileOf(3_000_000, name);
  const whole = await owner.call('GET', fileAt(id, path));
  expect(hashOf(Buffer.from(await whole.arrayBuffer()))).toBe(hashOf(content));
  expect(whole.headers.get('X-Evil')).toBeNull();
  expect(whole.headers.get('Content-Disposition')).toContain('%0D%0AX-Evil');

  const rest = await owner.call('GET', fileAt(id, path), undefined, {
    Range: 'bytes=1000-',
    'If-Range': whole.headers.get('ETag'),
  });
  expect(rest.headers.get('Content-Range')).toBe('bytes 1000-2999999/3000000');
  expect((await rest.arrayBuffer()).byteLength).toBe(2_999_000);
  await owner.end(id);

  const file = { path, size: 3_000_000, sha256: hashOf(content) };
  const { downloads, terms, via, recording } = await owner.manifest(id);
  expect(downloads).toEqual([
    { ...file, offset: 0, bytes: 3_000_000, complete: true },
    { ...file, offset: 1000, bytes: 2_999_000, complete: true },
  ]);
  expect([terms.downloads, via]).toEqual([true, 'api']);
  expect(recording.bytes).toBeLessThan(20_000);
  expect(await owner.events(id)).toContainEqual(
    expect.objectContaining({
      type: 'file-download',
      details: { path, size: 3_000_000, offset: 0 },
    }),
  );
  await expect(
    backend.as('auditor').get(`/sessions/${id}/activity`),
  ).rejects.toThrow('sensitive');
});

it('a download without the term, or past the limit, is refused by name', async () => {
  const { owner } = await startHarness({
    settings: { limits: { downloadBytes: 1024 * 1024 } },
  });
  const { path } = fileOf(2_000_000);
  const plain = await open(owner);
  await expect(owner.download(fileAt(plain, path))).rejects.toMatchObject({
    status: 403,
    message: expect.stringContaining('the term downloads'),
  });
  await owner.end(plain);
  const id = await open(owner, { downloads: true });
  await expect(owner.download(fileAt(id, path))).rejects.toMatchObject({
    status: 413,
    message: expect.stringContaining('limit of 1 MiB'),
  });
  await owner.end(id);
  expect((await owner.manifest(id)).downloads).toEqual([]);
});

it('a file that shrinks on the way cuts its answer short, and the manifest says how far it came', async () => {
  const { owner } = await startHarness();
  const id = await open(owner, { downloads: true });
  const { path } = fileOf(0);
  truncateSync(path, 1e9);
  const response = await owner.call('GET', fileAt(id, path));
  truncateSync(path, 0);
  await expect(response.arrayBuffer()).rejects.toThrow();
  await owner.end(id);
  expect((await owner.manifest(id)).downloads).toMatchObject([
    { size: 1e9, bytes: expect.any(Number), complete: false },
  ]);
});

it('a forwarded connection can be half closed, and is on record with its byte counts', async () => {
  const server = createServer({ allowHalfOpen: true }, socket =>
    socket
      .resume()
      .on('end', () => socket.end(`${socket.bytesRead}`.padEnd(20_000_000))),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const destination = `127.0.0.1:${server.address().port}`;
  const { owner } = await startHarness();
  const id = await open(owner, {
    destinations: [destination],
    forwarding: true,
  });

  const stream = await owner.stream(id, { type: 'forward', destination });
  await stream.tells({ type: 'open' });
  for (const bytes of [60_000, 60_000, 0])
    stream.socket.send(Buffer.alloc(bytes));
  stream.socket.pause();
  await pause(500);
  stream.socket.resume();
  await once(stream.socket, 'close');
  server.close();
  expect([
    stream.text.trim(),
    stream.text.length,
    stream.messages.at(-1),
  ]).toEqual(['120000', 20_000_000, { type: 'eof' }]);
  const other = { type: 'forward', destination: '127.0.0.1:1' };
  await (await owner.stream(id, other)).tells({ code: 'not-allowed' });
  await (await owner.stream(id, { type: 'exec' })).tells({ code: 'malformed' });
  await owner.end(id);

  const { items } = await owner.get(`/sessions/${id}/activity`);
  expect(items.filter(({ kind }) => kind === 'forward')).toMatchObject([
    { call: 'open', destination, allowed: true },
    { call: 'close', destination, bytesIn: 120_000, bytesOut: 20_000_000 },
    { call: 'open', destination: '127.0.0.1:1', allowed: false },
  ]);
});

it('a running command holds off the idle and disconnect clocks, and no longer than it runs', async () => {
  const { owner, clock } = await startHarness({
    settings: { clocks: { idle: '60s', disconnect: '60s' } },
  });
  const id = await open(owner);
  const command = await owner.stream(id, { type: 'run', argv: ['cat'] });
  await command.tells({ type: 'open' });
  for (let step = 0; step < 2; step++) {
    clock.advance(40 * seconds);
    // The supervisor tells of its streams every two seconds.
    await pause(3 * seconds);
  }
  command.socket.send(Buffer.alloc(0));
  await command.tells({ type: 'exit', code: 0 });
  await until(async () => {
    clock.advance(1.1 * minutes);
    expect((await owner.session(id)).endReason).toBe('disconnected');
  });
});

it('the configuration forbids terms by tier and by namespace, and Flight forwards only where it says so', async () => {
  const forwarding = { forwarding: true, destinations: ['db:5432'] };
  const prod = { namespace: 'shop-prod' };
  const forbidden = async ({ owner }) =>
    (await owner.get('/targets?entityRef=shop')).environments.map(
      ({ forbiddenTerms }) => forbiddenTerms.join(),
    );
  const usual = await startHarness();
  expect(await forbidden(usual)).toEqual(['', 'forwarding']);
  await expect(usual.owner.ask({ ...prod, ...forwarding })).rejects.toThrow(
    'does not allow forwarding in shop-prod',
  );

  const allowedTerms = {
    ground: { downloads: false },
    flight: { downloads: false, processControl: false },
    namespaces: {
      'shop-prod': { forwarding: true, downloads: true },
      'lab/shop-prod': { downloads: false },
    },
  };
  const strict = await startHarness({ settings: { allowedTerms } });
  expect(await forbidden(strict)).toEqual([
    'downloads',
    'processControl,downloads',
  ]);
  await expect(strict.owner.ask({ downloads: true })).rejects.toMatchObject({
    status: 403,
  });
  await expect(
    strict.admin.ask({
      ...prod,
      breakGlass: true,
      processAccess: true,
      processControl: true,
    }),
  ).rejects.toThrow('does not allow processControl');
  expect(await strict.owner.ask({ ...prod, ...forwarding })).toMatchObject({
    state: 'requested',
    sensitive: true,
  });
});

describeOnPostgres('with two backends', () => {
  it("one serves a command and a download beside the other's terminal, but only once that one has recorded them", async () => {
    const { owner, backend, addBackend } = await startHarness({
      database: 'PostgreSQL',
    });
    const shell = await owner.openShell({ downloads: true });
    const other = (await addBackend()).as('owner');
    const { path, content } = fileOf(100_000);

    backend.freeze();
    const heard = [];
    const both = Promise.all(
      [
        other.post(`/sessions/${shell.id}/run`, { argv: ['echo', 'ran'] }),
        other.download(fileAt(shell.id, path)),
      ].map(call => call.finally(() => heard.push(call))),
    );
    await pause(1 * seconds);
    expect(heard).toEqual([]);
    backend.thaw();

    const [{ stdout }, file] = await both;
    expect([stdout, hashOf(file)]).toEqual(['ran\n', hashOf(content)]);
    expect(await shell.run('echo still mine')).toBe('still mine');
    const events = await owner.events(shell.id);
    expect(events.map(({ type }) => type)).not.toContain('takeover');
  });
});
