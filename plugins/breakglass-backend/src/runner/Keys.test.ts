import { Readable } from 'node:stream';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { Recorder } from '../recording/Recorder';
import { Keys } from './Keys';

describe.each(eachDatabase)("on %s, a session's keys", database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  async function session() {
    const { lease } = await lab.start({ bucket: 'bucket' });
    const objects = new Map();
    const bucket = {
      async putNow({ key }, _type, body) {
        objects.set(key, body);
        return { versionId: '1' };
      },
      read: async ({ key }) => Readable.from([objects.get(key)]),
    };
    const recorder = new Recorder({ ...lab, bucket });
    return { lease, objects, holder: () => new Keys(lease, recorder) };
  }

  it("give the channel's key to the next holder, and never to the database alone", async () => {
    const { lease, holder } = await session();
    await lease.note(await holder().create('bucket'));
    expect((await holder().channel()).privateKey).toContain('PRIVATE KEY');
    const stored = await lease.storedChannelKey();
    expect(stored + Buffer.from(stored, 'base64')).not.toContain('PRIVATE KEY');
  });

  it('are made once for a session that 0.1.0 started, whose channel goes on', async () => {
    const { lease, objects, holder } = await session();
    await lease.note({ channelKey: '{"privateKey":"as it was"}' });
    expect(await holder().channel()).toEqual({ privateKey: 'as it was' });
    const stored = (await holder().session()).encrypt('x', Buffer.from('kept'));
    expect(`${(await holder().session()).decrypt('x', stored)}`).toBe('kept');
    expect([...objects.keys()]).toEqual([`sessions/${lease.id}/journal.key`]);
  });
});
