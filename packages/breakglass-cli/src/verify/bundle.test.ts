import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { breakglass, cast, fileOf } from './__fixtures__/evidence';
import { id, matching, session, verify } from './__fixtures__/session';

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
