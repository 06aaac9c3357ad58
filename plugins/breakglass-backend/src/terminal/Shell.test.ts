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
  const { recording, database } = memoryRecording(reached);
  jest.mocked(openChannel).mockImplementation(async (_pipe, hello) => {
    hellos.push(hello);
    return {
      inputOffset: 0,
      write: data => sent.push(`${data}`),
      interrupt: key => sent.push(key),
      resize: size => sent.push(size),
      extend() {},
      ack() {},
      close() {},
    };
  });
  const shell = new Shell({
    recording,
    typists: new Typists(() => 0),
    async attach() {},
    key: { fingerprint: 'key' },
    epoch: 1,
    size: firstSize,
    endsAt: 0,
  });
  await shell.connect();
  sent.length = 0;
  async function loseChannel() {
    hellos.at(-1).onClose(new Error('The attach was cut'));
    await shell.connect();
  }
  return { shell, hellos, sent, recording, database, loseChannel };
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
