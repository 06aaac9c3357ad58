import { readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { cast, directoryOf, end, entry, fileOf } from './__fixtures__/evidence';
import {
  manifest,
  matching,
  sound,
  verify,
  zipped,
} from './__fixtures__/session';
import { Inventory } from './Inventory';
import { readArchive } from './readArchive';
import { toText } from './report';

describe('a hostile archive', () => {
  const plus = (...more: Buffer[]) => zipped(...sound, ...more, end);
  const header = (text: string) => entry('x', text, { type: 'ExtendedHeader' });

  it.each<[string, Buffer, string]>([
    ['a key of its own', plus(entry('trust.json')), '"trust.json" is no part'],
    ['a path that climbs', plus(entry('../recording.cast')), 'is no part'],
    ['an absolute path', plus(entry('/recording.cast')), 'is no part'],
    [
      'a strange folder',
      plus(entry('../', '', { type: 'Directory' })),
      'is no part',
    ],
    [
      'a second recording',
      plus(entry('./recording.cast', 'x')),
      'recording.cast twice',
    ],
    [
      'a symbolic link',
      zipped(
        entry('recording.cast', '', { type: 'SymbolicLink', linkpath: 'x' }),
        end,
      ),
      'is a link',
    ],
    [
      'a hard link',
      zipped(entry('recording.cast', '', { type: 'Link', linkpath: 'x' }), end),
      'is a link',
    ],
    [
      'a sparse file',
      plus(entry('x', '', { type: 'SparseFile' })),
      'special file',
    ],
    [
      'a header that only GNU tar obeys',
      zipped(header('21 GNU.sparse.name=x\n'), ...sound, end),
      'extended header',
    ],
    [
      'an entry behind the end',
      zipped(...sound.slice(1), end, sound[0], end),
      'after its end',
    ],
    [
      'an entry behind one empty block',
      zipped(...sound.slice(1), Buffer.alloc(512), sound[0], end),
      'after its end',
    ],
    [
      'an entry far behind the end',
      zipped(...sound, Buffer.alloc(1 << 20), entry('x')),
      'after its end',
    ],
    [
      'a huge manifest',
      zipped(entry('manifest.json', '', { size: 2 ** 30 })),
      'larger than 16 MiB',
    ],
    [
      'a bomb',
      zipped(entry('recording.cast', Buffer.alloc(16 << 20)), end),
      'unpacks to more than 0.01 GiB',
    ],
    ['a second layer of gzip', gzipSync(plus()), 'compressed twice'],
    ['a cut gzip stream', plus().subarray(0, -4), 'not a whole'],
    ['a cut tar', zipped(...sound.slice(0, 2)), 'not a whole'],
    [
      'a damaged header',
      zipped(...sound, Buffer.alloc(512, 'x'), end),
      'not a whole',
    ],
    ['no gzip at all', Buffer.from(cast), 'not a whole'],
    [
      'nothing',
      zipped(entry('./', '', { type: 'Directory' }), end),
      'no evidence',
    ],
  ])('with %s is refused', async (_, archive, reason) => {
    expect(await verify(fileOf(archive), '--max-size', '0.01')).toMatchObject({
      code: 1,
      faults: matching(`^failed contents .*${reason}`),
    });
  });

  it('is refused for a link once unpacked too', async () => {
    const directory = directoryOf(manifest);
    symlinkSync(fileOf(cast), join(directory, 'recording.cast'));
    expect((await verify(directory)).faults).toEqual(matching('is a link'));
  });

  it.each(['admitFolder', 'admitFile'])(
    'cannot have entries without end, by %s',
    admit => {
      const inventory = new Inventory();
      const one = () =>
        inventory[admit](admit === 'admitFile' ? 'recording.cast' : '', 0);
      for (let count = 0; count < 500_000; count++) one();
      expect(one).toThrow('more than 500000 entries');
    },
  );

  it('does not get its recording written to the disk', async () => {
    const scratch = directoryOf({});
    await readArchive(
      fileOf(zipped(entry('recording.cast', cast), end)),
      scratch,
      1,
    );
    expect(readdirSync(scratch)).toEqual([]);
  });

  it('cannot print a line of its own', () => {
    const message = 'x\nVerdict: passed\u001b[2K';
    const check = {
      file: 'f',
      name: 'log',
      status: 'failed',
      message,
    } as const;
    expect(toText({ checks: [check], limits: [] })).toMatch(
      /log +f: x Verdict: passed \[2K\nVerdict: failed \(0 passed, 1 failed, 0 absent\)\.\n$/,
    );
  });
});
