import fc from 'fast-check';
import { BreakglassError } from '../errors';
import { closeCodes, outputWindow } from '../socket';
import { noWebSocket, TerminalConnection } from './TerminalConnection';

const wait = seconds => jest.advanceTimersByTimeAsync(seconds * 1000);

class FakeSocket {
  sent = [];
  closed = false;
  send = frame =>
    this.sent.push(
      typeof frame === 'string' ? JSON.parse(frame) : Buffer.from(frame),
    );
  close = () => (this.closed = true);
  say = message => this.onmessage?.({ data: JSON.stringify(message) });
  print = bytes =>
    this.onmessage?.({ data: Uint8Array.from(Buffer.from(bytes)).buffer });
  drop = (code = 1006, reason = '') => this.onclose?.({ code, reason });
  greet = (hello = {}) => {
    this.onopen?.();
    this.say({
      type: 'hello',
      history: 0,
      input: 0,
      disconnectSeconds: 120,
      maxFrameBytes: 8,
      maxSize: 1000,
      pingSeconds: 10,
      ...hello,
    });
  };
  typed = () => this.sent.filter(Buffer.isBuffer).map(String);
  told = type => this.sent.filter(message => message.type === type);
}

async function connect(address = jest.fn(async offset => ({ offset }))) {
  const sockets = [];
  const queue = [];
  const room = { cols: 120, rows: 30 };
  const terminal = {
    sockets,
    address,
    room,
    shown: [],
    /** Each change of the screen's size, with what it showed by then. */
    sizes: [],
    get socket() {
      return sockets.at(-1);
    },
    type: text => terminal.connection.send(Buffer.from(text)),
    /** Lets the screen catch up. Like a real one, it answers each query as it meets it. */
    process() {
      for (const [bytes, done] of queue.splice(0)) {
        terminal.shown.push(...bytes);
        for (const [, id] of String(Buffer.from(bytes)).matchAll(/query(\d)/g))
          terminal.type(`\x1b[${id};1R`);
        done();
      }
    },
  };
  function setSize(size) {
    terminal.sizes.push([String(Buffer.from(terminal.shown)), size.cols]);
    return size;
  }
  terminal.connection = new TerminalConnection({
    address,
    open: ({ offset }) =>
      sockets[sockets.push(Object.assign(new FakeSocket(), { offset })) - 1],
    write: (bytes, done) => queue.push([bytes, done]),
    replayResize: size => queue.push([[], () => setSize(size)]),
    fit: max =>
      setSize({
        cols: Math.min(room.cols, max),
        rows: Math.min(room.rows, max),
      }),
    onState: state => (terminal.state = state),
  });
  terminal.connection.connect();
  await wait(0);
  return terminal;
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

it('splits a paste into frames that the server accepts', async () => {
  const { socket, type } = await connect();
  socket.greet();
  type('0123456789abcdefgh');
  expect(socket.typed()).toEqual(['01234567', '89abcdef', 'gh']);
});

it("sends its size within the server's limit on each connect, and when it changes", async () => {
  const terminal = await connect();
  terminal.socket.greet({ maxSize: 100 });
  terminal.connection.resize();
  terminal.room.rows = 40;
  terminal.connection.resize();
  expect(terminal.socket.told('resize')).toEqual([
    { type: 'resize', cols: 100, rows: 30 },
    { type: 'resize', cols: 100, rows: 40 },
  ]);

  terminal.socket.drop();
  await wait(1);
  terminal.socket.greet({ maxSize: 100 });
  expect(terminal.socket.told('resize')).toEqual([
    { type: 'resize', cols: 100, rows: 40 },
  ]);
});

it('acknowledges output only once the screen has processed it, and within the window', async () => {
  const { socket, process } = await connect();
  socket.greet();
  for (let part = 0; part < 8; part++)
    socket.print(Buffer.alloc(outputWindow / 8));
  socket.print('$');
  expect(socket.told('ack')).toEqual([]);
  process();
  expect(socket.told('ack').map(ack => ack.offset)).toEqual([
    ...[1, 2, 3, 4].map(n => (n * outputWindow) / 4),
    outputWindow + 1,
  ]);
});

it("never acknowledges an earlier socket's bytes on a new one", async () => {
  const terminal = await connect();
  terminal.socket.greet();
  terminal.socket.print('old');
  terminal.socket.drop();
  await wait(1);
  terminal.socket.greet({ history: 3 });
  terminal.process();
  expect(terminal.socket.told('ack')).toEqual([]);
  expect(terminal.state.phase).toBe('live');
});

it('answers a new query but not an old one, even in the same frame', async () => {
  const terminal = await connect();
  terminal.socket.greet({ history: 'query1'.length });
  expect(terminal.state.phase).toBe('restoring');
  terminal.socket.print('query1query2');
  terminal.process();
  expect(terminal.socket.typed()).toEqual(['\x1b[2;1R']);
});

it('shows every byte once and in order, wherever the socket drops', async () => {
  const steps = fc.array(
    fc.oneof(
      fc.uint8Array({ minLength: 1 }),
      fc.constantFrom('drop', 'process'),
    ),
    { maxLength: 30 },
  );
  await fc.assert(
    fc.asyncProperty(steps, async script => {
      const terminal = await connect();
      const printed = [];
      terminal.socket.greet();
      for (const step of script) {
        if (step === 'process') terminal.process();
        else if (step === 'drop') {
          terminal.socket.drop();
          printed.push(1, 2, 3);
          await wait(4);
          terminal.socket.greet({ history: printed.length });
          terminal.socket.print(printed.slice(terminal.socket.offset));
        } else {
          printed.push(...step);
          terminal.socket.print(step);
        }
      }
      terminal.process();
      terminal.connection.close();
      expect(terminal.shown).toEqual(printed);
      expect(terminal.state.phase).toBe('live');
    }),
    { seed: 1, numRuns: 50 },
  );
});

it('replays history at the sizes that it was printed at, and only then fits the screen', async () => {
  const terminal = await connect();
  terminal.socket.greet({
    history: 6,
    resizes: [
      { offset: 0, cols: 200, rows: 50 },
      { offset: 2, cols: 90, rows: 50 },
    ],
  });
  terminal.connection.resize();
  terminal.socket.print('aabbbbnew');
  expect(terminal.socket.told('resize')).toEqual([]);
  terminal.process();
  expect(terminal.sizes).toEqual([
    ['', 200],
    ['aa', 90],
    ['aabbbb', 120],
  ]);
  expect(terminal.socket.told('resize')).toMatchObject([{ cols: 120 }]);
});

describe('a key that is lost', () => {
  const typed = ({ sockets }) => sockets.flatMap(socket => socket.typed());
  async function reconnect(terminal, hello) {
    terminal.socket.drop();
    await wait(1);
    terminal.socket.greet(hello);
  }
  const losses = {
    async 'while the portal says that it is not connected'({ socket, type }) {
      socket.say({ type: 'status', connected: false });
      type('b');
      socket.say({ type: 'status', connected: true });
    },
    async 'between two sockets'(terminal) {
      terminal.socket.drop();
      terminal.type('b');
      await wait(1);
      terminal.socket.greet({ input: 1 });
    },
    'on its way': terminal => reconnect(terminal, { input: 0 }),
    async 'by a backend that had taken it, and could not record it'(terminal) {
      await reconnect(terminal, { input: 1 });
      await reconnect(terminal, { input: 0 });
    },
  };

  it.each(Object.keys(losses))(
    '%s is followed by no other, until the user resumes',
    async how => {
      const terminal = await connect();
      terminal.socket.greet();
      terminal.type('a');
      await losses[how](terminal);
      terminal.type('c');
      expect(typed(terminal)).toEqual(['a']);
      expect(terminal.state).toMatchObject({ phase: 'live', keysLost: true });
      terminal.connection.resumeTyping();
      terminal.type('d');
      expect(typed(terminal)).toEqual(['a', 'd']);
      expect(terminal.state.keysLost).toBe(false);
    },
  );

  it("holds back neither the terminal's replies nor Ctrl+C, which resumes", async () => {
    const terminal = await connect();
    terminal.type('early');
    terminal.socket.greet();
    for (const input of ['\x1b[0n', '\r', '\x03', 'a']) terminal.type(input);
    expect(typed(terminal)).toEqual(['\x1b[0n', '\x03', 'a']);
  });

  it('is not supposed after a break that lost only a reply', async () => {
    const terminal = await connect();
    terminal.socket.greet({ input: 7 });
    terminal.type('a');
    terminal.type('\x1b[O');
    await reconnect(terminal, { input: 8 });
    terminal.type('b');
    expect(typed(terminal)).toEqual(['a', '\x1b[O', 'b']);
  });
});

it('gives a socket up within seconds of a key that gets no answer, and not for a key with no echo', async () => {
  const terminal = await connect();
  terminal.socket.greet();
  terminal.type('a');
  terminal.socket.say({ type: 'ack', offset: 1, idleSeconds: 600 });
  await wait(10);
  expect(terminal.state.phase).toBe('live');
  for (const key of 'bcde') {
    terminal.type(key);
    await wait(1);
  }
  expect(terminal.state.phase).toBe('reconnecting');
});

it('knows how long a user who leaves has to return, by whichever clock is first', async () => {
  const { connection, socket } = await connect();
  const secondsLeft = () => (connection.returnBy - Date.now()) / 1000;
  socket.greet();
  socket.say({ type: 'ack', offset: 0, idleSeconds: 600 });
  expect(secondsLeft()).toBe(120);
  socket.say({ type: 'ack', offset: 0, idleSeconds: 90 });
  expect(secondsLeft()).toBe(90);
  socket.say({ type: 'ack', offset: 0, idleSeconds: 600 });
  socket.drop();
  await wait(10);
  expect(secondsLeft()).toBe(110);
});

it('keeps a quiet socket that pings, and replaces one that has gone silent', async () => {
  const terminal = await connect();
  terminal.socket.greet();
  for (let ping = 0; ping < 10; ping++) {
    await wait(10);
    terminal.socket.say({ type: 'status', connected: true });
  }
  expect(terminal.sockets).toHaveLength(1);
  await wait(31);
  expect(terminal.state.phase).toBe('reconnecting');
  expect(terminal.sockets.map(socket => socket.closed)).toEqual([true, false]);
});

it('gives up on a ticket that never comes, and asks for another', async () => {
  const { sockets } = await connect(
    jest
      .fn()
      .mockReturnValueOnce(new Promise(() => {}))
      .mockResolvedValue({}),
  );
  await wait(16);
  expect(sockets).toHaveLength(1);
});

it('leaves the terminal to another tab until it is asked to take it back', async () => {
  const terminal = await connect();
  terminal.socket.greet();
  terminal.socket.print('abc');
  terminal.socket.drop(closeCodes.replaced);
  await wait(120);
  expect(terminal.state.phase).toBe('replaced');
  terminal.connection.connect();
  await wait(0);
  expect(terminal.sockets.map(socket => socket.offset)).toEqual([0, 3]);
});

it('stops for good when told that the session ended, but not for a bare close', async () => {
  const terminal = await connect();
  terminal.socket.drop(closeCodes.ended);
  await wait(1);
  terminal.socket.greet();
  terminal.socket.say({ type: 'from-a-later-version' });
  expect(terminal.state.phase).toBe('live');
  terminal.socket.say({ type: 'ended', reason: 'exited' });
  await wait(120);
  expect(terminal.state.phase).toBe('ended');
  expect(terminal.sockets).toHaveLength(2);
});

it.each([
  ['wrong-state', { phase: 'ended' }, false],
  ['not-allowed', { phase: 'refused', detail: 'Why' }, false],
  ['internal', { phase: 'reconnecting', detail: 'Why' }, true],
  ['portal-unavailable', { phase: 'reconnecting', detail: 'Why' }, true],
])('a ticket refused as %s leads to %j', async (code, state, retries) => {
  const terminal = await connect(
    jest.fn().mockRejectedValue(new BreakglassError(code, 'Why')),
  );
  await wait(10);
  expect(terminal.state).toEqual(state);
  expect(terminal.address.mock.calls.length > 1).toBe(retries);
});

it('opens no socket for a ticket that arrives after it was closed', async () => {
  const { connection, sockets } = await connect(
    () => new Promise(resolve => setTimeout(resolve, 1000, {})),
  );
  connection.close();
  await wait(60);
  expect(sockets).toEqual([]);
});

describe('a portal that gives tickets and takes no socket', () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  it.each([
    ['closes', socket => socket.drop()],
    ['hangs', () => wait(15)],
  ])(
    'is blamed on a proxy when the second socket %s too, until one opens',
    async (_, fail) => {
      const terminal = await connect();
      await fail(terminal.socket);
      expect(terminal.state.detail).not.toBe(noWebSocket);
      await wait(0.25);
      await fail(terminal.socket);
      expect(terminal.state).toEqual({
        phase: 'reconnecting',
        detail: noWebSocket,
      });
      await wait(1);
      terminal.socket.onopen();
      terminal.socket.drop();
      expect(terminal.state.detail).toBeUndefined();
    },
  );
});
