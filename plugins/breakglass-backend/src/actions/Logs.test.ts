import { Logs } from './Logs';

const session = {
  id: 'abc',
  state: 'active',
  mode: 'live',
  pod: 'web-0',
  podUid: 'first',
  container: 'web',
};

function read({
  text = () => 'last words\n',
  state,
  query = {},
  uid = 'first',
  record = async () => {},
}) {
  const cluster = {
    log: async ({ previous }) => ({
      content: Buffer.from(text(previous)),
      isCut: false,
    }),
    pod: async () => ({
      metadata: { uid },
      status: { containerStatuses: [{ name: 'web', state }] },
    }),
  };
  return new Logs({
    clusters: { named: () => cluster },
    audit: { record },
    settings: { limits: { logBytes: 100 } },
  }).read({ ref: 'user:default/developer' }, session, query);
}

it('gives a log only once its read is on record', async () => {
  expect(`${await read({})}`).toBe('last words\n');
  await expect(
    read({ record: () => Promise.reject(new Error('no database')) }),
  ).rejects.toThrow('no database');
});

it('does not give the log of a newer pod of the same name', async () => {
  await expect(read({ uid: 'second' })).rejects.toThrow('The pod is gone');
});

it("does not pass off the kubelet's excuse as the app's words", async () => {
  await expect(
    read({
      text: () => 'unable to retrieve container logs for containerd://1f',
    }),
  ).rejects.toThrow('The node no longer has that log');
});

it('gives the run that has just ended as the previous one, once the kubelet has removed the one before', async () => {
  const text = previous =>
    previous
      ? 'unable to retrieve container logs for containerd://1f'
      : 'last words';
  const between = state => read({ text, state, query: { previous: true } });
  expect(`${await between({ terminated: {} })}`).toBe('last words');
  await expect(between({ running: {} })).rejects.toThrow('no longer has');
});
