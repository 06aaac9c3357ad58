import { randomBytes, randomUUID } from 'node:crypto';
import { sha256 } from '../signature/__fixtures__/signing';
import {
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
  signed,
  type Files,
} from './__fixtures__/evidence';
import {
  id,
  manifest,
  matching,
  session,
  sound,
  verify,
  zipped,
} from './__fixtures__/session';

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
