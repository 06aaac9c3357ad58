import { ConfigReader } from '@backstage/config';
import {
  getGithubFileFetchUrl,
  getGitLabFileFetchUrl,
  ScmIntegrations,
} from '@backstage/integration';
import { NotFoundError } from '@backstage/errors';
import { defaultLabelKeys } from '@tower/plugin-breakglass-node/internal';
import { Readable } from 'node:stream';
import { parseCicd } from './cicd';
import { CicdReader } from './CicdReader';
import { decideTier } from './tier';

function decide(cicd, environment) {
  const labels = { 'hangar.io/env': environment, 'hangar.io/tier': 'ground' };
  return decideTier({
    labels,
    cluster: { name: 'lab', isGround: false },
    cicd,
    keys: defaultLabelKeys,
  });
}
const read = (file, environment) =>
  decide(parseCicd(Buffer.from(file)), environment);
const clean =
  'environments:\n  - name: dev\n    tier: ground\n  - name: prod\n    tier: flight\n';

describe('cicd.yaml', () => {
  it.each([
    ['a list', clean],
    ['a map', 'environments: {dev: {tier: ground}, prod: {tier: flight}}'],
    ['a map of bare tiers', 'environments: {dev: ground, prod: flight}'],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['bare carriage returns', clean.replaceAll('\n', '\r')],
    ['a byte order mark', `\ufeff${clean}`],
    ['UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${clean}`, 'utf16le').swap16()],
    ['a comment in Latin-1', Buffer.from(`# café\n${clean}`, 'latin1')],
    ['capitals', clean.toUpperCase()],
    ['a padded word', clean.replace('flight', '" Flight "')],
    [
      'comments',
      `# Deployments\n${clean.replace('flight', 'flight # careful')}`,
    ],
    [
      'anchors and merges',
      'strict: &strict {tier: flight}\nenvironments:\n  - {name: dev}\n  - {<<: *strict, name: prod}',
    ],
    ["a CI system's own tags", `script: !reference [.setup, script]\n${clean}`],
    ['several documents', `build: {}\n---\n${clean}---\n`],
    [
      'a later document that lowers it',
      `${clean}---\nenvironments: {prod: {tier: ground}}`,
    ],
  ])('reads the same as %s', (_form, file) => {
    expect([read(file, 'dev').tier, read(file, 'prod')]).toEqual([
      'ground',
      {
        tier: 'flight',
        tierReason: "The app's cicd.yaml declares prod Flight.",
        tierEnforcedBy: 'portal',
      },
    ]);
  });

  it.each([
    '',
    '# Nothing yet',
    'environments:',
    'build: {}',
    'environments: [prod]',
  ])('declares nothing as %j', file => {
    expect(read(file, 'prod').tier).toBe('ground');
  });

  const laughs = [
    'a0: &a0 [x, x]',
    ...Array.from(
      { length: 24 },
      (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`,
    ),
  ].join('\n');
  it.each([
    [
      'an unknown tier',
      'environments: {prod: {tier: flihgt}}',
      'unknown tier "flihgt"',
    ],
    [
      'a tier that is a list',
      'environments: {prod: {tier: [ground]}}',
      'unknown tier',
    ],
    ['broken YAML', 'environments: [\n  {name: prod', '(3:1)'],
    [
      'UTF-16 with no byte order mark',
      Buffer.from(clean, 'utf16le'),
      'null byte',
    ],
    ['a sign-in page', '<html>Sign in</html>', 'not a YAML map'],
    [
      'environments of another shape',
      'environments: prod',
      'neither a list nor a map',
    ],
    [
      'an entry with no name',
      'environments: [{tier: flight}]',
      'entry 1 of environments has no name',
    ],
    [
      'a repeated key',
      'environments: {prod: {tier: flight, tier: ground}}',
      'duplicated mapping key',
    ],
    ['aliases that multiply', laughs, 'alias'],
    ['an alias inside its own anchor', 'a: &a [*a]', 'aliases expand'],
    ['a megabyte of closing brackets', ']'.repeat(1 << 20), '(1:1)'],
    ['a megabyte of opening brackets', '['.repeat(1 << 20), 'nesting'],
  ])('means Flight, and says why, with %s', (_fault, file, why) => {
    expect(read(file, 'prod')).toMatchObject({
      tier: 'flight',
      tierReason: expect.stringContaining(why),
    });
  });

  it('cannot raise a preview, or lower Flight', () => {
    const tierOf = (labels, file) =>
      decideTier({
        labels: { 'hangar.io/env': 'dev', ...labels },
        cluster: { isGround: true },
        cicd: parseCicd(Buffer.from(file)),
        keys: defaultLabelKeys,
      }).tier;
    expect(
      tierOf(
        { 'hangar.io/ephemeral-env': 'true' },
        'environments: {dev: flight}',
      ),
    ).toBe('ground');
    expect(
      tierOf({ 'hangar.io/tier': 'flight' }, 'environments: {dev: ground}'),
    ).toBe('flight');
  });
});

describe('the reader', () => {
  const integrations = ScmIntegrations.fromConfig(new ConfigReader({}));
  async function fetchBeside(annotations, answer) {
    const readUrl = jest.fn(() =>
      answer().then(file => ({
        stream: () => Readable.from([Buffer.from(file)]),
      })),
    );
    const reader = new CicdReader({ readUrl }, integrations, 100);
    const cicd = await reader.read({ metadata: { annotations } });
    return { url: readUrl.mock.calls[0]?.[0], ...decide(cicd, 'prod') };
  }
  const source = {
    'backstage.io/source-location': 'url:https://git.example/shop/',
  };

  it.each([
    [source],
    [{ 'backstage.io/source-location': 'url:https://git.example/shop' }],
    [
      {
        'backstage.io/managed-by-location':
          'url:https://git.example/shop/catalog-info.yaml',
      },
    ],
  ])('finds the file beside %j', async annotations => {
    expect(await fetchBeside(annotations, async () => clean)).toMatchObject({
      url: 'https://git.example/shop/cicd.yaml',
      tier: 'flight',
    });
  });

  it.each([
    ['https://github.com/org/shop', '/org/shop/HEAD/cicd.yaml'],
    ['https://github.com/org/shop.git', '/org/shop/HEAD/cicd.yaml'],
    ['https://github.com/org/shop/tree/main/web/', '/shop/main/web/cicd.yaml'],
    [
      'https://github.com/org/shop?tab=readme#usage',
      '/org/shop/HEAD/cicd.yaml',
    ],
    [
      'https://github.com/org/shop/tree/main/web#readme',
      '/shop/main/web/cicd.yaml',
    ],
    [
      'https://gitlab.com/org/shop/-/tree/main/web?ref_type=heads',
      '/web%2Fcicd.yaml/raw?ref=main',
    ],
    ['https://gitlab.com/org/team/shop/', '/files/cicd.yaml/raw?ref=HEAD'],
    ['https://gitlab.com/org/shop/-/tree/main/', '/cicd.yaml/raw?ref=main'],
    ['https://gitlab.com/org/shop/-/blob/main/', '/cicd.yaml/raw?ref=main'],
  ])(
    "gives Backstage's reader an address that it takes, for %s",
    async (base, ending) => {
      const { url } = await fetchBeside(
        { 'backstage.io/source-location': `url:${base}` },
        async () => clean,
      );
      // These only rewrite the address.
      const { type, config } = integrations.byUrl(url);
      const rewrite =
        type === 'github' ? getGithubFileFetchUrl : getGitLabFileFetchUrl;
      expect((await rewrite(url, config, {})).slice(-ending.length)).toBe(
        ending,
      );
    },
  );

  it("finds the file in an Azure folder, which is in the address's query", async () => {
    const { url } = await fetchBeside(
      {
        'backstage.io/source-location':
          'url:https://dev.azure.com/org/project/_git/shop?path=/web&version=GBmain',
      },
      async () => clean,
    );
    expect(Object.fromEntries(new URL(url).searchParams)).toEqual({
      path: '/web/cicd.yaml',
      version: 'GBmain',
    });
  });

  const github = 'https://github.com/org/shop/tree/main/';
  it.each([
    ['ground', 'https://git.example/shop/', ['catalog-info.yaml']],
    ['ground', 'https://git.example/shop/', ['']],
    ['ground', github, ['README.md']],
    ['ground', github, ['main.go']],
    ['flight', 'https://git.example/shop/', []],
    ['flight', github, []],
  ])(
    'makes it %s when %s has no such file, and has %j',
    async (tier, base, files) => {
      const reader = {
        async readUrl(url) {
          if (!files.includes(url.slice(base.length)))
            throw new NotFoundError();
          return { stream: () => Readable.from([]) };
        },
        async search(url) {
          if (url !== `${base}*` || files.length === 0)
            throw new NotFoundError();
          return { files };
        },
      };
      const annotations = { 'backstage.io/source-location': `url:${base}` };
      const cicd = await new CicdReader(reader, integrations, 100).read({
        metadata: { annotations },
      });
      expect(decide(cicd, 'prod')).toMatchObject({
        tier,
        tierReason: expect.stringContaining(
          tier === 'ground' ? 'labelled' : `nothing can be read at ${base}`,
        ),
      });
    },
  );

  it.each([
    ['ground', __dirname],
    ['flight', `${__dirname}/no-such-folder`],
  ])(
    'makes it %s when a folder on disk has no such file',
    async (tier, folder) => {
      const annotations = { 'backstage.io/source-location': `file:${folder}` };
      expect(await fetchBeside(annotations)).toMatchObject({ tier });
    },
  );

  it.each([
    [
      'refused',
      () => Promise.reject(new Error('401 Unauthorized')),
      'flight',
      '401 Unauthorized',
    ],
    [
      'too large',
      async () => '#'.repeat(101),
      'flight',
      'larger than 100 bytes',
    ],
  ])(
    'takes a file that is %s for what it is',
    async (_state, answer, tier, why) => {
      expect(await fetchBeside(source, answer)).toMatchObject({
        tier,
        tierReason: expect.stringContaining(why),
      });
    },
  );
});
