import { EventEmitter } from 'node:events';
import { memoryRecording } from '../__testUtils__/memoryRecording';
import { settingsWith } from '../__testUtils__/settings';
import { Relay } from './Relay';
import { Shell } from './Shell';
import { Typists } from '../Typists';

class FakeSocket extends EventEmitter {
  isPaused = false;
  messages = [];
  pause = () => (this.isPaused = true);
  resume = () => (this.isPaused = false);
  ping = jest.fn();
  close = jest.fn();
  terminate = jest.fn();
  send = frame =>
    typeof frame === 'string' && this.messages.push(JSON.parse(frame));
  type = keys => this.emit('message', Buffer.from(keys), true);
  say = message => this.emit('message', JSON.stringify(message), false);
  last = type => this.messages.filter(each => each.type === type).at(-1);
}

function openRelay(reached = {}) {
  const { recording, database, time } = memoryRecording(reached);
  const shell = new Shell({
    recording,
    typists: new Typists(Date.now),
    key: { fingerprint: 'key' },
    size: { cols: 80, rows: 24 },
  });
  const relay = new Relay(recording, shell, settingsWith(), Date.now);
  return {
    recording,
    database,
    attach(offset = 0) {
      const socket = new FakeSocket();
      relay.attach(socket, offset);
      return socket;
    },
    /** Lets time pass, and the session's clocks tick. */
    async wait(seconds) {
      time.elapsed += seconds * 1000;
      await jest.advanceTimersByTimeAsync(seconds * 1000);
      relay.warn({});
    },
  };
}

beforeEach(() => jest.useFakeTimers({ doNotFake: ['setImmediate'] }));
afterEach(() => jest.useRealTimers());

it('says within seconds that the database hangs, and keeps the socket and its keys until it is back', async () => {
  const { attach, database, recording, wait } = openRelay();
  const socket = attach();
  database.hang();
  socket.type('ls');
  await new Promise(setImmediate);
  await wait(1);
  expect(socket.last('status').connected).toBe(true);
  await wait(2);
  expect(socket.last('status')).toMatchObject({
    connected: false,
    detail: expect.stringContaining('database is not answering'),
  });
  expect(socket.last('ack').offset).toBe(0);

  await wait(90);
  expect(socket.terminate).not.toHaveBeenCalled();
  database.recover();
  await recording.settled();
  await wait(0);
  expect(socket.last('status').connected).toBe(true);
  expect(socket.last('ack').offset).toBe(2);
});

it("tells a new socket how much input was taken, an earlier backend's included", async () => {
  const { attach } = openRelay({ i: 10 });
  attach().type('ls');
  expect(attach().last('hello').input).toBe(12);
});

it('restarts the idle clock for a keep-alive, which types nothing', async () => {
  const { attach, recording, wait } = openRelay();
  const socket = attach();
  await wait(30);
  expect(socket.last('ack')?.idleSeconds).toBe(570);
  socket.say({ type: 'keep-alive' });
  await recording.settled();
  await wait(0);
  expect(socket.last('ack')).toMatchObject({ offset: 0, idleSeconds: 600 });
  expect(recording.durable).toMatchObject({ lastInputMs: 30_000, i: 0 });
});

it('gives the sizes of the replay, from the offset that a socket asks for', () => {
  const size = (offset, cols) => ({ offset, cols, rows: 24 });
  const { attach } = openRelay({
    o: 30,
    resizes: [size(10, 100), size(20, 60), size(30, 70)],
  });
  expect([0, 15, 30].map(at => attach(at).last('hello').resizes)).toEqual([
    [size(0, 80), size(10, 100), size(20, 60)],
    [size(15, 100), size(20, 60)],
    [],
  ]);
});
