import { eachDatabase, openStore } from '../__testUtils__/databases';
import { DbMutex } from './DbMutex';

describe.each(eachDatabase)('on %s, a mutex', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  it('never lets two holders of one name overlap', async () => {
    const steps = [];
    const work = async () => {
      steps.push('in');
      await lab.db('turns');
      steps.push('out');
    };
    await Promise.all(
      [1, 2, 3].map(() => new DbMutex(lab).runExclusive('web', work)),
    );
    expect(steps).toEqual(['in', 'out', 'in', 'out', 'in', 'out']);
  });

  it('is renewed for a slow holder, until another has taken it', async () => {
    const mutex = new DbMutex(lab);
    await mutex.runExclusive('slow', async renew => {
      lab.time.now += 61_000;
      await renew();
      lab.time.now += 61_000;
      await mutex.runExclusive('slow', async () => {});
      await expect(renew()).rejects.toThrow('Another took the turn');
    });
  });

  it("passes on when a dead holder's time runs out", async () => {
    await lab.db('turns').insert({ name: 'stuck', until: lab.time.now - 1 });
    expect(
      await new DbMutex(lab).runExclusive('stuck', async () => 'done'),
    ).toBe('done');
  });
});
