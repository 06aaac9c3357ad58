import {
  ChainFollower,
  sha256Hex,
} from '@tower/plugin-breakglass-common/internal';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { AuditChain, linesOf } from './AuditChain';
import { Shipper } from './Shipper';

function follow(text) {
  const follower = new ChainFollower([]);
  for (const line of text.trimEnd().split('\n')) follower.follow(line);
  return follower;
}

describe.each(eachDatabase)('the audit chain on %s', database => {
  let lab;
  let chain;
  beforeAll(async () => {
    lab = await openStore(database);
    chain = new AuditChain(lab.db);
  });
  const everything = async () => linesOf(await chain.after(0, 1000));

  it('is one chain of every event, though several backends write and link at once', async () => {
    await Promise.all(
      [1, 2, 3].map(async backend => {
        const own = new AuditChain(lab.db);
        for (let event = 0; event < 70; event++) {
          await lab.audit.record({
            type: 'lock',
            details: { backend, reason: `line\nbreak \0 \u2028 \ud800 😀` },
          });
          if (event % 7 === 6) await own.link();
        }
      }),
    );
    const text = await everything();
    expect(follow(text)).toMatchObject({
      first: { seq: 1 },
      last: { seq: 210 },
    });
    expect((await chain.newest()).sha256).toBe(
      sha256Hex(text.trimEnd().split('\n').pop()),
    );
  });

  it('is shipped in order, and a batch whose answer was lost is sent again', async () => {
    const batches = [];
    const send = async batch => {
      if (batches.push(batch) === 2) throw new Error('it hung up');
    };
    const destination = { name: 'webhook', batchSize: 200, send };
    const shipper = new Shipper({ ...lab, chain, destination });
    const ship = () => shipper.shipIfRested();
    await expect(ship()).rejects.toThrow('could not be shipped to the webhook');
    lab.time.now += 15_000;
    await ship();
    await ship();
    expect(batches.map(({ first, last }) => [first, last])).toEqual([
      [1, 200],
      [201, 210],
      [201, 210],
    ]);
    expect(linesOf([...batches[0].events, ...batches[2].events])).toBe(
      await everything(),
    );
  });

  it('no longer holds once a row is edited in the database', async () => {
    await lab
      .db('audit_events')
      .where({ seq: 100 })
      .update({ actor: 'user:default/outsider' });
    const text = await everything();
    expect(() => follow(text)).toThrow('Event 101 does not hold the hash');
  });
});
