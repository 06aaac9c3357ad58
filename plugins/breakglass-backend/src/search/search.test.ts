import { eachDatabase } from '../__testUtils__/databases';
import { openEvidence } from '../__testUtils__/evidence';
import { days, minutes } from '../clock';
import { TranscriptError } from '../recording/Transcripts';
import { retainedOf, sealedOf } from '../sessions/sealed';
import { search } from './search';

const typed = (command, seconds = 1) => ({
  seconds,
  text: `$ ${command}\n`,
  command,
});
const shown = (text, seconds = 2) => ({ seconds, text: `${text}\n` });
const admin = { ref: 'user:default/admin' };

describe.each(eachDatabase)('search on %s', database => {
  let lab;
  beforeAll(async () => {
    lab = await openEvidence(database, { limits: { indexBytes: 20_000 } });
  });

  const hits = (q, { before, limit = 10, ...more } = {}) =>
    search(
      lab.index,
      { q, playable: ids => lab.store.getMany(ids), ...more },
      before,
      limit,
    );
  const found = async (q, more?) => (await hits(q, more)).map(hit => hit.text);
  const rowsOf = id => lab.db('passages').where({ session_id: id });

  it('finds paths, flags, hosts and any script, with the second', async () => {
    const id = await lab.seal([
      [
        typed('rm --force /etc/app/db.yaml', 12.345),
        shown(
          `use the force\netc app db yaml\nHost: db-1.Prod.example:5432\n数据库连接失败\nΟΔΟΣΑ\n${'x '.repeat(1995)}straddling ${'y '.repeat(500)}`,
        ),
      ],
    ]);
    for (const q of ['--force', '/etc/app/db.yaml', 'DB.YA rm'])
      expect(await hits(q)).toEqual([
        expect.objectContaining({
          sessionId: id,
          seconds: 12.345,
          kind: 'command',
          text: 'rm --force /etc/app/db.yaml',
        }),
      ]);
    expect(await found('db-1.prod.example')).toEqual([
      'Host: db-1.Prod.example:5432',
    ]);
    expect(await found('连接')).toEqual(['数据库连接失败']);
    expect(await found('οδος')).toEqual(['ΟΔΟΣΑ']);
    expect(await found('x straddling y')).toEqual([
      expect.stringContaining('x straddling y'),
    ]);
    expect(await found('force', { commandsOnly: true })).toHaveLength(1);
    expect(await found('force Host')).toEqual([]);
  });

  it('finds every line of a burst, page by page, and counts a line that is repeated', async () => {
    await lab.seal([
      [shown('burst 1\nsunburst\nburst 2\nburst 3\nburst 3\nburst 4')],
    ]);
    const first = await hits('burst', { limit: 2 });
    const rest = await hits('burst', { before: first[1].serial });
    expect([...first, ...rest].map(hit => [hit.text, hit.repeats])).toEqual([
      ['burst 4', undefined],
      ['burst 3', 2],
      ['burst 2', undefined],
      ['burst 1', undefined],
    ]);
  });

  it('finds the end of a long command, also in a sensitive session', async () => {
    await lab.seal([[typed(`${'true; '.repeat(1000)}shred it`)]], {
      volumeAccess: true,
    });
    expect(await found('shred')).toEqual([expect.stringContaining('shred it')]);
  });

  it.each([
    [
      'gives up on a recording that cannot be read',
      new TranscriptError(),
      3,
      'failed',
    ],
    ['waits out a store that is down', new Error('down'), 6, 'all'],
  ])('%s', async (_, error, attempts, indexed) => {
    let count = 0;
    const id = await lab.seal({
      async *[Symbol.asyncIterator]() {
        if (++count < 6) throw error;
        yield [];
      },
    });
    for (let minute = 0; minute < 8; minute++) {
      lab.time.now += 1 * minutes;
      await lab.indexer.indexDue();
    }
    expect([count, (await lab.store.get(id)).indexed]).toEqual([
      attempts,
      indexed,
    ]);
  });

  it('finds the same once the database knows which words are common', async () => {
    const lines = Array.from({ length: 9 }, (_, n) =>
      typed(`ping gateway${n}`),
    );
    await lab.seal([[...lines, typed('trace gateway7')]]);
    await lab.db.raw('analyze');
    expect(await found('pin gateway7')).toEqual(['ping gateway7']);
    expect(await found('pin gate')).toHaveLength(9);
    expect(await found('pin trace')).toEqual([]);
  });

  it("takes a query's operators for text", async () => {
    await lab.seal([[shown(`a OR "b" NEAR(c* -d) 'e':* & !f \\ ? %`)]]);
    for (const q of ['OR "b"', 'NEAR(c*', "'e':* & !f", '\\ ? % a'])
      expect(await found(q)).toHaveLength(1);
    expect(await found('a OR zzz')).toEqual([]);
  });

  it('indexes only the commands of a sensitive session', async () => {
    const id = await lab.seal([[typed('cat password'), shown('hunter2')]], {
      volumeAccess: true,
    });
    expect(await found('cat password')).toEqual(['cat password']);
    expect(await rowsOf(id).pluck('text')).toEqual(['cat password']);
    expect((await lab.store.get(id)).indexed).toBe('commands');
  });

  it('does not so much as look at a sensitive session in which the searcher has no part', async () => {
    const person = 'user:default/teammate';
    const parts = [
      {},
      { requester: person },
      { decision: { approved: true, by: person } },
      { glassBroken: true, review: { by: person } },
      { glassBroken: true },
      { glassBroken: true, entityRef: 'component:default/ledger' },
    ];
    const ids = [];
    for (const part of parts)
      ids.push(
        await lab.seal([[typed('export KEY=guess')]], {
          processAccess: true,
          ...part,
        }),
      );
    const playable = jest.fn(async () => []);
    await hits('KEY=guess', {
      playable,
      sensitiveTo: {
        requester: person,
        entityRefs: ['component:default/shop'],
      },
    });
    expect(playable.mock.calls).toEqual([[ids.slice(1, 5).reverse()]]);
  });

  it("narrows to an app, and to a person's own sessions and apps", async () => {
    const [requester, entityRef] = [
      'user:default/teammate',
      'component:default/ledger',
    ];
    await lab.seal([[typed('scoped mine')]], { requester });
    await lab.seal([[typed('scoped app')]], { entityRef });
    await lab.seal([[typed('scoped neither')]]);
    const visibleTo = { requester, entityRefs: [entityRef] };
    expect(await found('scoped', { visibleTo })).toEqual([
      'scoped app',
      'scoped mine',
    ]);
    expect(await found('scoped', { visibleTo, entityRef })).toEqual([
      'scoped app',
    ]);
  });

  it.each([3, 40])(
    'finds a word by its start, when %i words begin so',
    async count => {
      const words = Array.from(
        { length: count },
        (_, index) => `stem${count}x${index}`,
      );
      await lab.seal([words.map(word => typed(word))]);
      expect(await found(`stem${count}x`, { limit: 50 })).toEqual(
        words.toReversed(),
      );
    },
  );

  it('keeps indexing commands when the output has passed its limit, and says so', async () => {
    const flood = Array.from(
      { length: 10_000 },
      (_, index) => `line${index}`,
    ).join('\n');
    const id = await lab.seal([[shown(flood)], [typed('after the flood')]]);
    expect([
      await found('line0'),
      await found('line9999'),
      await found('flood'),
    ]).toEqual([['line0'], [], ['after the flood']]);
    expect((await lab.store.get(id)).indexed).toBe('partial');
  });

  it('fills a page past any number of matches that the searcher may not see', async () => {
    const own = await lab.seal([[typed('needle 1'), typed('needle 2')]]);
    await lab.seal([Array.from({ length: 600 }, () => typed('needle hidden'))]);
    const playable = ids => lab.store.getMany(ids.filter(id => id === own));
    const [first] = await hits('needle', { playable, limit: 1 });
    expect(first.text).toBe('needle 2');
    expect(await found('needle', { playable, before: first.serial })).toEqual([
      'needle 1',
    ]);
  });

  it('a quarantine empties the index, and still lets an admin list the commands', async () => {
    const id = await lab.seal([[typed('login swordfish')]]);
    const session = await lab.quarantines.add(admin, await lab.store.get(id), {
      reason: 'A password',
    });
    await lab.indexer.indexDue();
    expect(await rowsOf(id)).toEqual([]);
    expect(
      await lab.indexer.commands(session, sealedOf(session, lab.settings)),
    ).toEqual({
      items: [{ seconds: 1, text: 'login swordfish' }],
      truncated: false,
    });
    await expect(
      lab.quarantines.add(admin, session, { reason: 'Again' }),
    ).rejects.toThrow('already quarantined');
  });

  it('nothing is added after a quarantine that comes while it is being indexed', async () => {
    const added = jest.spyOn(lab.index, 'add');
    async function* interrupted() {
      const [session] = await lab.store.list({ limit: 1 });
      await lab.quarantines.add(admin, session, {
        reason: 'A password',
      });
      yield [typed('too late')];
    }
    const id = await lab.seal(interrupted());
    expect(added).not.toHaveBeenCalled();
    expect((await lab.store.get(id)).indexed).toBeUndefined();
  });

  it('a session that remembers no bucket is read from the legacy one', async () => {
    const session = await lab.store.get(
      await lab.seal([], { bucket: undefined }),
    );
    expect(sealedOf(session, lab.settings).bucket).toBe('tower-breakglass');
  });

  it('entries expire with their recording', async () => {
    const id = await lab.seal([[typed('ephemeral')]]);
    const open = async () =>
      retainedOf(await lab.store.get(id), lab.settings, lab.time.now);
    lab.time.now += 365 * days - 1;
    await lab.indexer.indexDue();
    expect(await found('ephemeral')).toHaveLength(1);
    await expect(open()).resolves.toMatchObject({ id });

    lab.time.now += 1;
    await lab.indexer.indexDue();
    expect(await lab.db('passages')).toEqual([]);
    await expect(open()).rejects.toThrow(
      'This recording expired on 2028-01-15',
    );
  });
});
