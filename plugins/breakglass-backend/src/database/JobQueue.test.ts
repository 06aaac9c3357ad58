import { mockServices } from '@backstage/backend-test-utils';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { JobQueue, NotYetError } from './JobQueue';

describe.each(eachDatabase)('jobs on %s', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });
  const logger = mockServices.logger.mock();
  const backend = (kind, work) =>
    new JobQueue({
      db: lab.db,
      clock: lab.clock,
      logger,
      kind,
      longestWait: 5000,
      work,
    });

  it('each is done once, however many backends look', async () => {
    const work = jest.fn(async () => {});
    const backends = [1, 2, 3].map(() => backend('once', work));
    for (const key of 'abcde') await backends[0].add(lab.db, key);
    await Promise.all(backends.map(each => each.runDue()));
    expect(work.mock.calls.map(([{ key }]) => key).sort()).toEqual([
      ...'abcde',
    ]);
  });

  it('one that fails waits, and holds up no other for long', async () => {
    const tried = [];
    const jobs = backend('failing', async ({ key }) => {
      tried.push(key);
      if (tried.length === 1) throw new Error('down');
    });
    await jobs.add(lab.db, 'first');
    lab.time.now++;
    await jobs.add(lab.db, 'second');
    for (const wait of [0, 0, 0, 1000, 60_000]) {
      lab.time.now += wait;
      await jobs.runDue();
    }
    expect(tried).toEqual(['first', 'second', 'first']);
  });

  it('a failure ends the round and is logged, and one that is expected does neither', async () => {
    const tried = async (kind, error) => {
      logger.warn.mockClear();
      const work = jest.fn(() => Promise.reject(error));
      const jobs = backend(kind, work);
      for (const key of 'abc') await jobs.add(lab.db, key);
      await jobs.runDue();
      return [work.mock.calls.length, logger.warn.mock.calls.flat()];
    };
    expect(await tried('index', new Error('down'))).toEqual([
      1,
      ['The work to index is held up, and will be tried again: a: down'],
    ]);
    expect(await tried('wait', new NotYetError())).toEqual([3, []]);
  });

  it('one that is delayed keeps its payload, counts as backlog, and runs early only on demand', async () => {
    const work = jest.fn(async () => {});
    const jobs = backend('delayed', work);
    await jobs.add(lab.db, 'a', { text: 'NUL \0' }, 1000);
    await jobs.runDue();
    await jobs.runIfDue('a');
    expect(await jobs.backlog()).toEqual({ count: 1, since: lab.time.now });
    await jobs.runNow('a');
    await jobs.runNow('a');
    expect(work.mock.calls.map(([job]) => job.payload)).toEqual([
      { text: 'NUL \0' },
    ]);
    expect(await jobs.backlog()).toEqual({ count: 0 });
  });

  it("a dead backend's is taken over, and it can write no more", async () => {
    const [started, thawed] = [
      Promise.withResolvers(),
      Promise.withResolvers(),
    ];
    const frozen = backend('frozen', ({ keepClaim }) => {
      started.resolve(keepClaim);
      return thawed.promise;
    });
    await frozen.add(lab.db, 'a');
    const running = frozen.runDue();
    const keep = await started.promise;

    const work = jest.fn(async () => {});
    await backend('frozen', work).runDue();
    expect(work).not.toHaveBeenCalled();
    lab.time.now += 60_000;
    await backend('frozen', work).runDue();
    expect(work).toHaveBeenCalledTimes(1);
    await expect(keep(lab.db)).rejects.toThrow('started again');
    thawed.resolve();
    await running;
  });
});
