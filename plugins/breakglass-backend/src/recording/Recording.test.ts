import fc from 'fast-check';
import { randomBytes } from 'node:crypto';
import { eachDatabase, openStore } from '../__testUtils__/databases';
import { emptyJournal, FencedError, Journal } from './Journal';
import { Recorder } from './Recorder';
import { SessionKey } from './SessionKey';

const key = new SessionKey(randomBytes(32));

describe.each(eachDatabase)('a recording on %s', database => {
  let lab;
  beforeAll(async () => {
    lab = await openStore(database);
  });

  async function record(bucket?) {
    const { session, lease } = await lab.start();
    const recorder = new Recorder({ ...lab, bucket });
    const recording = await recorder.resume(session, key, lease.fence());
    recording.on('error', () => {});
    return { session, recorder, recording };
  }

  it('counts a byte only once it is in the database', async () => {
    const { session, recording } = await record();
    recording.append('o', Buffer.from('hello'));
    expect(recording.durable.o).toBe(0);
    await recording.settled();
    expect(recording.durable.o).toBe(5);
    expect(await new Journal(lab.db, session.id, key).read('o', 0, 5)).toEqual(
      Buffer.from('hello'),
    );
  });

  it('is read back and emptied in short steps, whatever the sizes of its batches', async () => {
    const { session, recording } = await record();
    const KiB = 1024;
    const sizes = [
      ...Array(70).fill(1),
      200 * KiB,
      60 * KiB,
      60 * KiB,
      60 * KiB,
    ];
    for (const size of sizes) {
      recording.append('o', Buffer.alloc(size, 'x'));
      await recording.settled();
    }
    const journal = new Journal(lab.db, session.id, key);
    const pages = [];
    for await (const entries of journal.entries())
      pages.push(entries.map(({ data }) => data.length));
    expect(pages.flat()).toEqual(sizes);
    expect(pages.map(page => page.length)).toEqual([64, 6, 1, 2, 1]);

    const left = [];
    await emptyJournal(lab.db, session.id, async () => {
      left.push((await journal.position()).batches);
    });
    expect(left).toEqual([10, 4, 3, 1, 0]);
  });

  it('gives its bytes only to its own key, and only from their own place', async () => {
    const { session, recording } = await record();
    for (const word of ['hunter2', 'another']) {
      recording.append('o', Buffer.from(word));
      await recording.settled();
    }
    const rows = () => lab.db('journal').where({ session_id: session.id });
    const [first] = await rows().orderBy('batch');
    expect(Object.values(first).join()).not.toContain('hunter2');

    const read = (using, offset) =>
      new Journal(lab.db, session.id, using).read('o', offset, 7);
    await expect(read(new SessionKey(randomBytes(32)), 0)).rejects.toThrow(
      'does not open its journal batch 0',
    );
    await rows().update({ encrypted_entries: first.encrypted_entries });
    expect(`${await read(key, 0)}`).toBe('hunter2');
    await expect(read(key, 7)).rejects.toThrow(
      'does not open its journal batch 1',
    );
  });

  it('commits what arrives together in one batch', async () => {
    const { recording } = await record();
    for (const letter of 'abcdef') recording.append('i', Buffer.from(letter));
    await recording.settled();
    expect(recording.durable).toMatchObject({ batches: 1, i: 6 });
  });

  it('reads either direction from any offset, and so does the backend that resumes it', async () => {
    const bytes = fc.uint8Array({ minLength: 1, maxLength: 9 });
    const entry = fc.oneof(
      fc.tuple(fc.constant('o'), bytes),
      fc.tuple(fc.constant('i'), bytes),
      fc.constant(['r', '90x20']),
    );
    const batches = fc.array(fc.array(entry, { minLength: 1, maxLength: 3 }), {
      maxLength: 6,
    });
    await fc.assert(
      fc.asyncProperty(
        batches,
        fc.integer({ min: 1, max: 20 }),
        async (written, most) => {
          const { session, recorder, recording } = await record();
          for (const batch of written) {
            lab.time.now += 7;
            batch.forEach(([kind, data]) =>
              recording.append(kind, Buffer.from(data)),
            );
            await recording.settled();
          }
          const resumed = await recorder.resume(
            session,
            key,
            lab.leases.held(session).fence(),
          );
          expect(resumed.durable).toEqual(recording.durable);

          for (const direction of ['o', 'i']) {
            const whole = Buffer.concat(
              written
                .flat()
                .filter(([kind]) => kind === direction)
                .map(([, data]) => data),
            );
            for (let offset = 0; offset < whole.length; offset++) {
              for (const reader of [recording, resumed]) {
                const read = await reader.read(direction, offset, most);
                expect(read.length).toBeGreaterThan(0);
                expect(read).toEqual(
                  whole.subarray(offset, offset + Math.min(most, read.length)),
                );
              }
            }
          }
        },
      ),
      { seed: 3, numRuns: 15 },
    );
  });

  it("counts a key or a keep-alive as input, and never the terminal's reply, also after a takeover", async () => {
    const { session, recorder, recording } = await record();
    const times = [];
    for (const act of [
      () => recording.append('i', Buffer.from('a')),
      () => recording.append('i', Buffer.from('\x1b[24;80R')),
      () => recording.keepAlive(),
    ]) {
      lab.time.now += 5000;
      act();
      await recording.settled();
      const fence = lab.leases.held(session).fence();
      const resumed = await recorder.resume(session, key, fence);
      times.push(resumed.durable.lastInputMs);
    }
    expect(times).toEqual([5000, 5000, 15_000]);
  });

  it('keeps each resize with the output before it, for the backend that resumes it', async () => {
    const { session, recorder, recording } = await record();
    for (const size of ['90x20', '50x10']) {
      recording.append('o', Buffer.from('ab'));
      recording.append('r', Buffer.from(size));
      recording.append('o', Buffer.from('c'));
      await recording.settled();
    }
    const fence = lab.leases.held(session).fence();
    const resumed = await recorder.resume(session, key, fence);
    expect(resumed.durable.resizes).toEqual([
      { offset: 2, cols: 90, rows: 20 },
      { offset: 5, cols: 50, rows: 10 },
    ]);
  });

  it('refuses a backend whose session was taken over', async () => {
    const { session, recording } = await record();
    recording.append('o', Buffer.from('before'));
    await recording.settled();
    await lab.leases.take(session, 'browser');
    recording.append('o', Buffer.from('after'));
    await expect(recording.settled()).rejects.toThrow(FencedError);
    expect(recording.durable.o).toBe(6);
    expect((await new Journal(lab.db, session.id, key).position()).o).toBe(6);
  });

  it('goes on when a pooler loses its prepared statement', async () => {
    const { recording } = await record();
    recording.append('o', Buffer.from('one'));
    await recording.settled();
    // The pool hands out the connection that was used last.
    if (database !== 'SQLITE_3') await lab.db.raw('deallocate all');
    recording.append('o', Buffer.from('two'));
    await recording.settled();
    expect(`${await recording.read('o', 0, 6)}`).toBe('onetwo');
  });

  it('seals to a file whose times never run backwards, even if the clock does', async () => {
    let file = '';
    const { session, recorder, recording } = await record({
      async putStream(_name, _type, content) {
        for await (const chunk of content()) file += chunk;
      },
    });
    for (const [step, text] of [
      [2000, 'a'],
      [-1500, 'b'],
      [3000, 'c'],
    ]) {
      lab.time.now += step;
      recording.append('o', Buffer.from(text));
      await recording.settled();
    }
    await recorder.seal(session, 'bucket', key, async () => {});
    const [header, ...events] = file
      .trim()
      .split('\n')
      .map(line => JSON.parse(line));
    expect(header).toMatchObject({
      version: 2,
      width: 100,
      height: 30,
      breakglass: { session: session.id },
    });
    expect(events).toEqual([
      [2, 'o', 'a'],
      [2, 'o', 'b'],
      [3.5, 'o', 'c'],
    ]);
    expect(recording.durable.castBytes).toBe(
      file.length - file.indexOf('\n') - 1,
    );
  });

  it("keeps a failed statement's values out of its error", async () => {
    const error = await lab
      .db('sessions')
      .update({ no_such_column: 'hunter2' })
      .catch(thrown => thrown);
    expect(error.message).toContain('no_such_column');
    expect(error.message).not.toContain('hunter2');
  });
});
