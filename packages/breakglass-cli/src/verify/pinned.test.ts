import { join } from 'node:path';
import {
  breakglass,
  directoryOf,
  fileOf,
  pins,
  trust,
} from './__fixtures__/evidence';
import { session } from './__fixtures__/session';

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
