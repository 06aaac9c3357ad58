import { newSession } from '../../__testUtils__/databases';
import { settingsWith } from '../../__testUtils__/settings';
import { ClusterError } from '../../cluster/ClusterError';
import { DebugPod } from '../DebugPod';
import { startSession } from './start';

const running = session => {
  const name = `breakglass-${session.id}`;
  return {
    spec: { ephemeralContainers: [{ name }] },
    status: { ephemeralContainerStatuses: [{ name, state: { running: {} } }] },
  };
};
const answering = httpStatus => () => {
  throw new ClusterError('lab', 'read the pod', 'no', httpStatus);
};

let mode;
let grant;
let now;
beforeEach(() => {
  mode = 'live';
  grant = jest
    .spyOn(DebugPod.prototype, 'grant')
    .mockReset()
    .mockResolvedValue();
});

/** Each attach takes 11 seconds to fail, and the pod is then read. The attach after the last read works. */
async function start(...reads) {
  jest.spyOn(DebugPod.prototype, 'launch').mockResolvedValue(true);
  now = 0;
  const session = newSession({
    mode,
    bucket: 'b',
    startedAt: 0,
    endsAt: 900_000,
  });
  const connect = async () => {
    if (reads.length === 0) return;
    now += 11_000;
    throw new Error('The attach timed out');
  };
  const move = jest.fn();
  await startSession({
    session,
    signal: new AbortController().signal,
    lease: { note: async () => {}, move },
    relay: async () => ({ shell: { connect } }),
    onHeaderStored() {},
    ports: {
      clock: () => now,
      settings: settingsWith(),
      meters: { timeToPrompt: { record() {} } },
      clusters: { named: () => ({ pod: async () => reads.shift()(session) }) },
    },
  });
  return move.mock.lastCall[0];
}

it('a start outlasts one attach that hangs, and not a second', async () => {
  expect(await start(running)).toBe('activate');
  await expect(start(running, running)).rejects.toThrow('The attach timed out');
});

const down = () => {
  now += 10_000;
  answering(503)();
};

it("a copy's start gives up on a long outage of the cluster, or a refusal, and says which", async () => {
  mode = 'copy';
  await expect(start(down, down, down)).rejects.toMatchObject({
    code: 'cluster-unavailable',
  });
  await expect(start(answering(403))).rejects.toThrow(
    'refused to read the pod',
  );
});

it('a live start, which cannot be made twice, waits out a long one too', async () => {
  expect(await start(down, down, down, down, running)).toBe('activate');
});

it('a step that fails for a passing cause is tried again, and a refused one is not', async () => {
  grant.mockImplementationOnce(answering(undefined));
  expect(await start()).toBe('activate');
  grant.mockImplementationOnce(answering(403));
  await expect(start()).rejects.toThrow('refused');
  expect(grant).toHaveBeenCalledTimes(3);
});
