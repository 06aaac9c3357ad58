import { createHash } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { Duplex } from 'node:stream';
import { buildSupervisor } from '../../__testUtils__/buildSupervisor';
import { startSupervisor } from './__testUtils__/supervisor';
import { createChannelKey, openChannel } from './index';

jest.setTimeout(120_000);

let program;
let key;
let supervisor;
const started = [];
const channels = [];

function start(flags = []) {
  supervisor = startSupervisor(program, key, flags);
  started.push(supervisor);
}

function settings(overrides = {}) {
  return {
    key,
    lane: 'stdout',
    epoch: 1,
    outputOffset: 0,
    activityOffset: 0,
    recordOffset: 0,
    size: { cols: 91, rows: 27 },
    greetings: { greeting: 'Recorded.\n' },
    endsAt: new Date(Date.now() + 300_000),
    pingMs: 1000,
    silenceMs: 30_000,
    onOutput: jest.fn(),
    onActivity: jest.fn(),
    onPong: jest.fn(),
    onInputAck: jest.fn(),
    onExit: jest.fn(),
    onClose: jest.fn(),
    ...overrides,
  };
}

/** A backend that acknowledges output as it comes, unless it is told to be `manual`. */
async function connect({ manual = false, ...overrides } = {}) {
  const events = new EventEmitter();
  const seen = {
    text: '',
    events: [],
    inputTaken: 0,
    exit: undefined,
    errors: [],
  };
  const note = change => value => {
    change(value);
    events.emit('change');
  };
  const options = settings({
    onOutput: note(data => {
      seen.text += data.toString('latin1');
      if (!manual) ack();
    }),
    onActivity: note(json =>
      seen.events.push({ ...JSON.parse(json), at: seen.text.length }),
    ),
    onInputAck: note(offset => (seen.inputTaken = offset)),
    onExit: note(exit => (seen.exit = exit)),
    onClose: note(error => seen.errors.push(error)),
    ...overrides,
  });
  const pipe = supervisor.attach(options.lane);
  const channel = await openChannel(pipe, options);
  channels.push(channel);
  function ack() {
    const durable = options.outputOffset + seen.text.length;
    channel.ack(
      durable,
      durable + 256 * 1024,
      options.activityOffset + seen.events.length,
    );
  }
  if (!manual) ack();
  async function until(condition) {
    while (!condition()) {
      if (seen.errors.length) throw seen.errors[0];
      await once(events, 'change');
    }
  }
  const type = text => channel.write(Buffer.from(text));
  return {
    channel,
    pipe,
    seen,
    ack,
    until,
    type,
    shows: text => until(() => seen.text.includes(text)),
  };
}

beforeAll(async () => {
  program = buildSupervisor();
  key = await createChannelKey();
});
beforeEach(() => start());
afterEach(async () => {
  channels.splice(0).forEach(channel => channel.close());
  // Not SIGKILL, which would leave its scratch space behind.
  for (const { child } of started.splice(0)) child.kill();
});

describe('a channel to the real supervisor', () => {
  it('shows the greeting, then a shell of the right size, and its exit status last', async () => {
    const { channel, seen, type, shows, until, ack } = await connect();
    type('stty size\n');
    await shows('27 91');
    channel.resize({ cols: 120, rows: 40 });
    type('stty size; exit 7\n');
    await until(() => seen.exit);
    expect(seen.text).toMatch(/^Recorded\.\r\n[^]*40 120/);
    expect(seen.exit).toEqual({ reason: 'exited', code: 7 });

    ack();
    channel.close();
    expect(await supervisor.exited).toEqual([0, null]);
    expect(seen.errors).toEqual([]);
  });

  it('passes each event on between the output before it and the output after it', async () => {
    const { seen, type, shows } = await connect();
    type('for n in {1..200}; do echo before$n; /bin/echo after$n; done\n');
    await shows('after200');
    expect(
      seen.events
        .filter(({ argv }) => argv?.[0] === '/bin/echo')
        .map(({ argv, at }) => [
          argv[1],
          /before\d+\r\n$/.exec(seen.text.slice(0, at))?.[0],
        ]),
    ).toEqual(
      Array.from({ length: 200 }, (_, n) => [
        `after${n + 1}`,
        `before${n + 1}\r\n`,
      ]),
    );
  });

  it('leaves nothing readable in the log', async () => {
    const { type, shows } = await connect();
    type('echo hunter$((1+1))-hunter2\n');
    await shows('hunter2-hunter2');
    const lines = supervisor.log().split('\n');
    const decoded = Buffer.concat(
      lines.map(line => Buffer.from(line.slice(18), 'base64')),
    );
    expect(decoded.length).toBeGreaterThan(500);
    expect(supervisor.log() + decoded.toString()).not.toMatch(
      /hunter|Recorded/,
    );
  });

  it('carries a numbered stream whole, once and in order, over dropped connections on both lanes', async () => {
    const count = 300_000;
    let text = '';
    const events = [];
    let pinned;
    let epoch = 0;
    for (let exit; !exit;) {
      const lane = epoch % 2 ? 'stderr' : 'stdout';
      const peer = await connect({
        lane,
        epoch: ++epoch,
        outputOffset: text.length,
        activityOffset: events.length,
        supervisor: pinned,
      });
      if (!pinned) peer.type(`echo; seq ${count}; exit\n`);
      pinned = peer.channel.supervisor;
      await peer.until(() => peer.seen.exit || peer.seen.text.length > 200_000);
      peer.channel.close();
      text += peer.seen.text;
      events.push(...peer.seen.events);
      exit = peer.seen.exit;
    }
    const numbers = Array.from(
      { length: count },
      (_, index) => `${index + 1}\r\n`,
    ).join('');
    expect(epoch).toBeGreaterThan(4);
    expect(events.filter(({ argv }) => argv?.[0] === 'seq')).toHaveLength(1);
    expect(text.includes(`\n${numbers}`)).toBe(true);
  });

  it('applies a paste larger than the input window exactly once, over a lost attach', async () => {
    const paste = Buffer.from(
      Array.from({ length: 150_000 }, (_, index) => `${index},`).join(''),
    );
    const first = await connect();
    const command = `stty raw -echo; echo go$((1+1)); head -c ${paste.length} | sha256sum\n`;
    first.type(command);
    await first.shows('go2');
    first.channel.write(paste);
    await first.until(() => first.seen.inputTaken > 100_000);
    first.pipe.destroy();

    const second = await connect({
      outputOffset: first.seen.text.length,
      activityOffset: first.seen.events.length,
    });
    expect(second.channel.inputOffset).toBeLessThan(paste.length);
    second.channel.write(
      paste.subarray(second.channel.inputOffset - command.length),
    );
    await second.shows(createHash('sha256').update(paste).digest('hex'));
    expect(second.seen.inputTaken).toBe(command.length + paste.length);
  });

  it('sends no output before the first ack, and none past the limit until the end', async () => {
    const { channel, seen, type, until } = await connect({ manual: true });
    type('yes\n');
    await until(() => seen.inputTaken === 4);
    expect(seen.text).toBe('');
    channel.ack(0, 5000, 0);
    await until(() => seen.text.length >= 5000);
    type('x');
    await until(() => seen.inputTaken === 5);
    expect(seen.text).toHaveLength(5000);
    channel.end();
    await until(() => seen.exit);
    expect(seen.exit).toEqual({ reason: 'ended' });
  });

  it('ends at a deadline that was moved', async () => {
    const { channel, seen, until } = await connect();
    channel.extend(new Date());
    await until(() => seen.exit);
    expect(seen.exit).toEqual({ reason: 'deadline' });
  });

  it('reports the output cap', async () => {
    start(['--log-cap=200000']);
    const { seen, type, until } = await connect();
    type('yes\n');
    await until(() => seen.exit);
    expect(seen.exit).toEqual({ reason: 'output-cap' });
  });

  it('fails with the cause when the key is not the session’s', async () => {
    await expect(connect({ key: await createChannelKey() })).rejects.toThrow(
      'refused this key',
    );
  });

  it('says nothing to a supervisor other than the pinned one', async () => {
    const { channel } = await connect();
    start();
    await expect(
      connect({
        supervisor: channel.supervisor,
        greetings: { greeting: 'First.' },
      }),
    ).rejects.toThrow('not the one that this session began with');
    await (
      await connect({ greetings: { greeting: 'Second.' } })
    ).shows('Second.');
  });

  it('refuses a stale epoch, and tells a connection that a newer one replaced', async () => {
    const old = await connect({ epoch: 2, manual: true });
    await expect(connect({ epoch: 1 })).rejects.toThrow('epoch 1 is stale');
    await connect({ epoch: 3, lane: 'stderr' });
    await old.until(() => old.seen.errors.length);
    expect(old.seen.errors.map(error => error.message)).toEqual([
      expect.stringContaining('took the session over'),
    ]);
  });

  it('passes on the error of a pipe, once and unchanged', async () => {
    const { pipe, seen, until } = await connect();
    const error = new Error('the API server went away');
    pipe.destroy(error);
    await until(() => seen.errors.length);
    await connect({ outputOffset: seen.text.length });
    expect(seen.errors).toHaveLength(1);
    expect(seen.errors[0]).toBe(error);
  });

  it('reports a supervisor that died', async () => {
    const { seen, until } = await connect();
    supervisor.child.kill('SIGKILL');
    await until(() => seen.errors.length);
    expect(seen.errors[0].message).toBe(
      'The attach to the debug container closed.',
    );
  });

  it('reports a lane that has gone silent', async () => {
    const { seen, until } = await connect({ pingMs: 100, silenceMs: 3000 });
    supervisor.child.stdout.pause();
    await until(() => seen.errors.length);
    expect(seen.errors[0].message).toContain('has not answered for 3000 ms');
  });

  it('finds that out soon after a key, however seldom it pings', async () => {
    const { channel, seen, until } = await connect({
      pingMs: 600_000,
      silenceMs: 3000,
    });
    supervisor.child.stdout.pause();
    channel.write(Buffer.from('x'));
    await until(() => seen.errors.length);
    expect(seen.errors[0].message).toContain('has not answered for 3000 ms');
  });
});

describe('a channel with no supervisor behind it', () => {
  const deafPipe = () =>
    new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });

  it('gives up the handshake after the silence, and destroys the pipe', async () => {
    const pipe = deafPipe();
    const options = settings({ silenceMs: 20 });
    await expect(openChannel(pipe, options)).rejects.toThrow(
      'has not answered',
    );
    expect(pipe.destroyed).toBe(true);
    expect(options.onClose).not.toHaveBeenCalled();
  });

  it.each(['before', 'during'])(
    'rejects with the error of a pipe that fails %s the handshake',
    async when => {
      const pipe = deafPipe().on('error', () => {});
      const error = new Error('container not found');
      if (when === 'before')
        await new Promise(done => pipe.destroy(error).on('close', done));
      const opening = openChannel(pipe, settings());
      pipe.destroy(error);
      await expect(opening).rejects.toBe(error);
    },
  );
});
