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
  text = 'last words\n',
  uid = 'first',
  record = async () => {},
}) {
  const cluster = {
    log: async () => ({ content: Buffer.from(text), isCut: false }),
    pod: async () => ({ metadata: { uid } }),
  };
  return new Logs({
    clusters: { named: () => cluster },
    audit: { record },
    settings: { limits: { logBytes: 100 } },
  }).read({ ref: 'user:default/developer' }, session, {});
}

it('gives a log only once its read is on record', async () => {
  expect(`${await read({})}`).toBe('last words\n');
  await expect(
    read({ record: () => Promise.reject(new Error('no database')) }),
  ).rejects.toThrow('no database');
});

it('does not give the log of a newer pod of the same name', async () => {
  await expect(read({ uid: 'second' })).rejects.toThrow('Pod web-0 is gone');
});

it("does not pass off the kubelet's excuse as the app's words", async () => {
  await expect(
    read({ text: 'unable to retrieve container logs for containerd://1f' }),
  ).rejects.toThrow('The node no longer has that log');
});
