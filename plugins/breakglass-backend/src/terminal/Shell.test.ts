import { setImmediate as settle } from 'node:timers/promises';
import { openChannel } from '../cluster/channel';
import { memoryRecording } from '../__testUtils__/memoryRecording';
import { Shell } from './Shell';
import { Typists } from '../Typists';

jest.mock('../cluster/channel');

const firstSize = { cols: 80, rows: 24 };

async function connectedShell(reached = {}) {
  const hellos = [];
  const sent = [];
  const acks = [];
  const typists = new Typists(() => 0);
  const { recording, database } = memoryRecording(reached);
  jest.mocked(openChannel).mockImplementation(async (_pipe, hello) => {
    hellos.push(hello);
    return {
      inputOffset: 0,
      write: data => sent.push(`${data}`),
      interrupt: key => sent.push(key),
      resize: size => sent.push(size),
      extend() {},
      ack: (durable, limit) => acks.push([durable, limit]),
      close() {},
    };
  });
  const shell = new Shell({
    recording,
    typists,
    async attach() {},
    key: { fingerprint: 'key' },
    epoch: 1,
    size: firstSize,
    endsAt: 0,
  });
  await shell.connect();
  sent.length = acks.length = 0;
  async function loseChannel() {
    hellos.at(-1).onClose(new Error('The attach was cut'));
    await shell.connect();
  }
  return {
    shell,
    hellos,
    sent,
    acks,
    typists,
    recording,
    database,
    loseChannel,
  };
}

describe('a shell that loses its channel', () => {
  it('comes back at its present size', async () => {
    const { shell, hellos, recording, loseChannel } = await connectedShell();
    const larger = { cols: 200, rows: 50 };
    shell.resize(larger);
    await recording.settled();
    await loseChannel();
    expect(hellos.map(({ size }) => size)).toEqual([firstSize, larger]);
  });

  it('takes the other stream each time, since the last may be frozen', async () => {
    const { hellos, loseChannel } = await connectedShell();
    await loseChannel();
    await loseChannel();
    expect(hellos.map(({ lane }) => lane)).toEqual([
      'stdout',
      'stderr',
      'stdout',
    ]);
  });
});

it('a shell that another backend takes over keeps its last recorded size', async () => {
  const { hellos } = await connectedShell({
    resizes: [
      { offset: 0, cols: 100, rows: 30 },
      { offset: 0, cols: 200, rows: 50 },
    ],
  });
  expect(hellos[0].size).toEqual({ cols: 200, rows: 50 });
});

it('a resize reaches the shell once it is recorded, and before the keys that followed it', async () => {
  const { shell, sent, recording, database } = await connectedShell();
  const larger = { cols: 200, rows: 50 };
  database.hang();
  shell.resize(larger);
  shell.type(Buffer.from('stty size\r'));
  await settle();
  expect(sent).toEqual([]);
  database.recover();
  await recording.settled();
  await settle();
  expect(sent).toEqual([larger, 'stty size\r']);
});

it('Ctrl-C is announced ahead of the input that waits, once it is recorded', async () => {
  const { shell, sent, recording, database } = await connectedShell();
  database.hang();
  shell.type(Buffer.from('paste'));
  shell.type(Buffer.from('\x03'));
  await settle();
  expect(sent).toEqual([]);
  database.recover();
  await recording.settled();
  await settle();
  expect(sent).toEqual([{ offset: 5, key: 3 }, 'paste\x03']);
});

describe("a shell's acks", () => {
  const KiB = 1024;
  beforeEach(() => jest.useFakeTimers({ doNotFake: ['setImmediate'] }));
  afterEach(() => jest.useRealTimers());

  async function flooding() {
    const { shell, recording, acks, typists } = await connectedShell();
    async function print(bytes: number, window: number) {
      recording.append('o', Buffer.alloc(bytes));
      await recording.settled();
      shell.allow(recording.durable.o + window);
      return acks.splice(0);
    }
    return { print, acks, typists, recording };
  }

  it('are none for an echo, and one for each quarter of a window', async () => {
    const { print, acks } = await flooding();
    expect(await print(1, 128 * KiB)).toEqual([]);
    jest.advanceTimersByTime(1000);
    expect(acks).toEqual([]);
    expect(await print(32 * KiB - 1, 128 * KiB)).toEqual([
      [32 * KiB, 160 * KiB],
    ]);
    expect(await print(0, 1024 * KiB)).toHaveLength(1);
    expect(await print(128 * KiB, 1024 * KiB)).toEqual([]);
    expect(await print(128 * KiB, 1024 * KiB)).toHaveLength(1);
  });

  it('come late, and for one window, while someone else types', async () => {
    const { print, acks, typists } = await flooding();
    typists.noteKey('another');
    expect(await print(128 * KiB, 1024 * KiB)).toEqual([]);
    jest.advanceTimersByTime(50);
    expect(acks).toEqual([[128 * KiB, 256 * KiB]]);
  });

  it("follow activity with no output, for which the shell's calls would wait", async () => {
    const { acks, recording } = await flooding();
    recording.append('a', Buffer.from('{}'));
    await recording.settled();
    jest.advanceTimersByTime(50);
    expect(acks).toHaveLength(1);
  });
});
