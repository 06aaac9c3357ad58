import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { sha256 } from '../signature/__fixtures__/signing';
import {
  breakglass,
  cast,
  chainOf,
  directoryOf,
  end,
  entries,
  entry,
  eventsFile,
  fileOf,
  headOf,
  manifestOf,
  pins,
  signed,
  trust,
  type Files,
} from './__fixtures__/evidence';
import { Inventory } from './Inventory';
import { readArchive } from './readArchive';
import { toText } from './report';

const id = randomUUID();
const manifest = signed('manifest.json', manifestOf(id));
const session = { ...manifest, ...signed('recording.cast', cast) };
const sound = entries(session);

const zipped = (...blocks: Buffer[]) => gzipSync(Buffer.concat(blocks));
const verify = (path: string, ...args: string[]) =>
  breakglass('verify', path, ...pins, ...args);
const matching = (...patterns: (string | RegExp)[]) =>
  patterns.map(pattern => expect.stringMatching(pattern));

describe('a session', () => {
  it('passes as an archive, repacked from its directory, and unpacked', async () => {
    const repacked = [
      entry('./', '', { type: 'Directory' }),
      entry('x', '20 mtime=1800000000\n', { type: 'ExtendedHeader' }),
      ...Object.entries(session).map(([name, text]) =>
        entry(`./${name}`, text),
      ),
    ];
    for (const path of [
      fileOf(zipped(...sound, end)),
      fileOf(zipped(...repacked, end, Buffer.alloc(1 << 20))),
      directoryOf(session),
    ])
      expect(await verify(path, '--session', id)).toEqual({
        code: 0,
        faults: [],
        limits: '',
      });
  });

  it.each([
    [1, []],
    [2, matching('It has 1 activity events, and the manifest says 2')],
  ])(
    'with one activity event, under a manifest that counts %i, has the faults %j',
    async (events, faults) => {
      const recording = `${cast}[0.2,"a","{}"]\n`;
      const stated = {
        ...JSON.parse(manifestOf(id, recording)),
        activity: { recorded: true, events },
      };
      const files = {
        ...signed('recording.cast', recording),
        ...signed('manifest.json', JSON.stringify(stated)),
      };
      for (const path of [
        fileOf(zipped(...entries(files), end)),
        directoryOf(files),
      ])
        expect((await verify(path)).faults).toEqual(faults);
    },
  );

  it('passes when its recording is all of the byte with which gzip begins', async () => {
    const odd = '\x1f'.repeat(1 << 20);
    const files = {
      ...signed('recording.cast', odd),
      ...signed('manifest.json', manifestOf(id, odd)),
    };
    expect(
      (await verify(fileOf(zipped(...entries(files), end)))).faults,
    ).toEqual([]);
  });

  it('passes when its recording spans many reads', async () => {
    const long = randomBytes((1 << 20) + 7).toString('hex');
    const files = {
      ...signed('recording.cast', long),
      ...signed('manifest.json', manifestOf(id, long)),
    };
    expect(await verify(fileOf(zipped(...entries(files), end)))).toMatchObject({
      code: 0,
    });
  });

  it('says of a manifest alone that the recording was not checked', async () => {
    expect(await verify(directoryOf(manifest))).toMatchObject({
      code: 0,
      limits: expect.stringContaining('recordings were not checked'),
    });
  });

  it.each<[string, Files, number, string[]]>([
    [
      'no bundle',
      { 'recording.cast.sigstore.json': undefined },
      2,
      ['^absent signature', '^absent log'],
    ],
    [
      'no recording',
      { 'recording.cast': undefined },
      1,
      ['^failed contents recording.cast'],
    ],
    [
      'no manifest',
      { 'manifest.json': undefined },
      1,
      ['^failed contents manifest.json'],
    ],
    [
      'a signed manifest that is malformed',
      signed('manifest.json', '{}'),
      1,
      ['^failed format', '^absent hash .*no sound manifest'],
    ],
    ['a stray file', { 'notes.txt': 'x' }, 1, ['"notes.txt" is no part']],
    ['a stray folder', { 'x/header.json': 'x' }, 1, ['folder "x" is no part']],
    [
      'another signed recording',
      signed('recording.cast', `${cast}\n`),
      1,
      ['^failed hash'],
    ],
  ])('with %s does not pass', async (_, change, code, faults) => {
    expect(await verify(directoryOf({ ...session, ...change }))).toMatchObject({
      code,
      faults: matching(...faults),
    });
  });

  it('passes as the bucket has it, and says that the header is not signed', async () => {
    expect(
      await verify(directoryOf({ ...session, 'header.json': '{}' })),
    ).toEqual({
      code: 0,
      faults: [],
      limits: 'header.json is not signed, and was not checked.',
    });
  });

  it('cannot stand in for a quarter', async () => {
    expect(
      (await verify(directoryOf(session), '--quarter', '2026-Q4')).faults,
    ).toEqual(matching('^failed chain .*no audit events'));
  });

  it('fails if another was asked for', async () => {
    const { faults } = await verify(
      directoryOf(manifest),
      '--session',
      randomUUID(),
    );
    expect(faults).toEqual(matching(`^failed format .* of session ${id}`));
  });
});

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

describe('an export', () => {
  const lines = chainOf([
    { sessionId: randomUUID() },
    {
      type: 'seal',
      sessionId: id,
      details: { manifestSha256: sha256(manifestOf(id)).toString('hex') },
    },
  ]);
  const audit = { ...eventsFile(1, 2, lines), ...headOf(lines, 2) };
  const withManifest = (text: string) =>
    fileOf(
      zipped(
        ...entries({
          ...audit,
          ...signed(`sessions/${id}/manifest.json`, text),
        }),
        end,
      ),
    );

  it('passes with the manifest of each sealed session', async () => {
    expect(await verify(withManifest(manifestOf(id)))).toMatchObject({
      code: 0,
    });
  });

  it("is incomplete once its chain is taken away, even if dressed as one session's archive", async () => {
    const alone = signed(`sessions/${id}/manifest.json`, manifestOf(id));
    for (const files of [alone, { ...alone, ...manifest }])
      expect(await verify(directoryOf(files))).toMatchObject({
        code: 2,
        faults: matching('sessions could have been left out'),
      });
  });

  it('must hold the session that was asked for, which needs no chain', async () => {
    const alone = directoryOf(
      signed(`sessions/${id}/manifest.json`, manifestOf(id)),
    );
    expect((await verify(alone, '--session', id)).faults).toEqual([]);
    expect((await verify(alone, '--session', randomUUID())).faults).toEqual(
      matching('^failed contents .*It is not here'),
    );
  });

  it("fails without one, or with another session's in its place", async () => {
    expect((await verify(directoryOf(audit))).faults).toEqual(
      matching(
        `^failed contents sessions/${id}/manifest.json: .* event 2 sealed`,
      ),
    );
    expect(
      (await verify(withManifest(manifestOf(randomUUID())))).faults,
    ).toEqual(
      matching(
        `^failed format sessions/${id}/`,
        'not the one that event 2 sealed',
      ),
    );
  });
});

describe('the keys', () => {
  const root = fileOf(JSON.stringify(trust.trustedRoot));

  it('can be given one by one', async () => {
    const args = ['--key', fileOf(trust.keys[0]), '--trusted-root', root];
    expect(
      await breakglass('verify', directoryOf(session), ...args),
    ).toMatchObject({ code: 0 });
  });

  it('can be saved with a byte order mark and CRLF', async () => {
    const saved = JSON.stringify(trust, null, 2).replaceAll('\n', '\r\n');
    const args = ['--trust', fileOf(`\ufeff${saved}`)];
    expect(
      await breakglass('verify', directoryOf(session), ...args),
    ).toMatchObject({ code: 0 });
  });

  it('must be pinned, and from outside the evidence', async () => {
    const directory = directoryOf({ ...session, trust: JSON.stringify(trust) });
    const run = (...args: string[]) => breakglass('verify', directory, ...args);
    const [key, log] = [
      ['--key', fileOf(trust.keys[0])],
      ['--trusted-root', root],
    ];
    for (const args of [
      [],
      key,
      log,
      [...pins, ...key],
      [...pins, ...log],
      [...pins, ...key, ...log],
    ])
      await expect(run(...args)).rejects.toThrow('give either --trust');
    await expect(run('--trust', join(directory, 'trust'))).rejects.toThrow(
      'cannot vouch for itself',
    );
    await expect(run('--key', root, '--trusted-root', root)).rejects.toThrow(
      'not a P-256 public key',
    );
  });
});

describe('one file and its bundle', () => {
  const bundle = ['--bundle', fileOf(session['recording.cast.sigstore.json'])];

  it('pass only together', async () => {
    expect((await verify(fileOf(cast), ...bundle)).code).toBe(0);
    expect((await verify(fileOf('other'), ...bundle)).faults).toEqual(
      matching('^failed signature', '^failed log'),
    );
  });

  it.each([
    [[...bundle, '--session', id], 'do not go with --bundle'],
    [[...bundle, '--quarter', '2026-Q4'], 'do not go with --bundle'],
    [['--bundle', fileOf(Buffer.alloc(2 << 20))], 'too large to be a bundle'],
  ])(
    'are not checked with a flag that cannot be honoured (%#)',
    async (args, reason) => {
      await expect(verify(fileOf(cast), ...args)).rejects.toThrow(reason);
    },
  );
});

// Bundles of the sigstore-conformance project, which are kept beside the repository.
const bundles = resolve(__dirname, '../../../../../shared/data/bundles');
const withBundles = existsSync(bundles) ? describe : describe.skip;

withBundles('the public bundles', () => {
  it.each([
    ['managed-key-happy-path', '../trusted_root.public-good.json'],
    ['managed-key-and-trusted-root', 'trusted_root.json'],
  ])('%s passes for its file alone', async (name, root) => {
    const run = (file: string) =>
      breakglass(
        'verify',
        file,
        ...['--bundle', join(bundles, name, 'bundle.sigstore.json')],
        ...['--key', join(bundles, name, 'key.pub')],
        ...['--trusted-root', join(bundles, name, root)],
      );
    expect(await run(join(bundles, 'a.txt'))).toMatchObject({ code: 0 });
    expect((await run(fileOf('other'))).faults).toEqual(
      matching('^failed signature', '^failed log'),
    );
  });
});
