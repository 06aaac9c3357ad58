import { ConfigReader } from '@backstage/config';
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { describePlan, SourceFile } from './plan';
import { planPlugins } from './plugins';
import { secretsDirectory } from './secrets';
import { newSettings, planSettings } from './settings';

const before = process.cwd();
let home;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'init-'));
  mkdirSync(join(home, 'repository/.git'), { recursive: true });
  mkdirSync(join(home, 'repository/portal'));
  process.chdir(join(home, 'repository/portal'));
  delete process.env.TOWER_BREAKGLASS_ANCHOR_KEY;
});
afterEach(() => {
  process.chdir(before);
  rmSync(home, { recursive: true });
});

function write(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof text === 'string' ? text : JSON.stringify(text));
  }
}
const read = path => readFileSync(path, 'utf8');

describe('the configuration', () => {
  async function edited(text, flags) {
    write({ 'app-config.yaml': text });
    const settings = newSettings(flags, new ConfigReader(parse(text)));
    for (const change of planSettings(
      new SourceFile('app-config.yaml'),
      settings,
    ))
      await change.apply();
    return read('app-config.yaml');
  }
  const ours = text => parse(text).glidepath.breakglass;
  const first = {
    cluster: 'dev',
    image: 'debug',
    operatorGroup: ['sre'],
    ground: true,
  };
  const head = '# Ours\napp:   {title: "Portal"}   # kept\nlist:\n- a\n';
  const tail = '\n# The rest\nbackend:\n    port:  7007\n';

  it('keeps every byte outside its own block, and the comments inside it', async () => {
    const text = await edited(
      `${head}glidepath:\n  other: 1 # theirs\n${tail}`,
      first,
    );
    expect(
      text.startsWith(
        `${head}glidepath:\n  other: 1 # theirs\n  breakglass:\n`,
      ),
    ).toBe(true);
    expect(text.endsWith(tail)).toBe(true);
  });

  it.each([
    ['no block', head],
    ['no last newline', head.trimEnd()],
    ['a comment at its end', `${head}# more to come`],
    ['an empty block', `${head}glidepath:\n${tail}`],
    ['an empty inner block', `glidepath:\n  breakglass:\n${tail}`],
    ['a flow map', `glidepath: { breakglass: {} }\n${tail}`],
  ])(
    'is written into a file with %s, and a second run changes nothing',
    async (_, start) => {
      const text = await edited(start, first);
      expect(ours(text)).toMatchObject({
        image: 'debug',
        groundClusters: ['dev'],
      });
      expect({ ...parse(text), glidepath: 0 }).toEqual({
        ...parse(start),
        glidepath: 0,
      });
      expect(await edited(text, first)).toBe(text);
      expect(await edited(text, { cluster: 'dev' })).toBe(text);
    },
  );

  it('is saved as Windows had it', async () => {
    const windows = text => `\ufeff${text.replaceAll('\n', '\r\n')}`;
    expect(await edited(windows(head), first)).toBe(
      windows(await edited(head, first)),
    );
  });

  it("gives a further cluster its own choices, and leaves the first one's alone", async () => {
    const one = await edited(head, first);
    const flags = { cluster: 'prod', operatorGroup: ['dba'], warnOnly: true };
    const { clusters, ...shared } = ours(await edited(one, flags));
    expect({ ...shared, clusters: { dev: clusters.dev } }).toEqual(ours(one));
    expect(clusters.prod).toEqual({
      kubeconfig: expect.stringMatching(
        /^\$\{BREAKGLASS_SECRETS\}.prod.kubeconfig$/,
      ),
      manifests: { operatorGroups: ['dba'], warnOnly: true },
    });
  });

  it('names no new anchor key for a portal that anchors', async () => {
    const text = await edited(
      'glidepath: { breakglass: { anchor: { rekorUrl: r } } }',
      first,
    );
    expect(ours(text).anchor).toEqual({ rekorUrl: 'r' });
  });

  it.each([
    'glidepath:\n  $include: other.yaml\n',
    'a: &a {}\nglidepath: *a\n',
  ])('is refused where it comes from elsewhere (%#)', text =>
    expect(edited(text, first)).rejects.toThrow('is not written out there'),
  );
});

describe('the plugins', () => {
  const names = [
    'breakglass-cli',
    ...['', '-backend', '-common', '-node'].map(
      end => `plugin-breakglass${end}`,
    ),
  ];
  const resolutions = Object.fromEntries(
    names.map(name => [`@tower/${name}`, 'file:x']),
  );
  const portal = {
    'package.json': { resolutions },
    'app/package.json': {},
    'app/src/App.tsx':
      "import { createApp } from '@backstage/frontend-defaults';\nexport default createApp({ features: [nav] });\n",
    'backend/package.json': {},
    'backend/src/index.ts':
      'const backend = createBackend();\nbackend.start();\n',
  };
  const planOf = (config = {}) =>
    planPlugins({ app: 'app', backend: 'backend' }, new ConfigReader(config));

  it('are added once, and listed only where they would not be discovered', async () => {
    write(portal);
    expect(describePlan(planOf({ app: { packages: 'all' } }))).not.toContain(
      'App.tsx',
    );
    for (const change of planOf().changes) await change.apply();
    expect(read('app/src/App.tsx')).toContain('features: [breakglass, nav]');
    expect(read('backend/src/index.ts')).toContain(
      "breakglass-backend'));\nbackend.start()",
    );
    expect(planOf()).toEqual({ changes: [], notes: [] });
  });

  it('are left to the user in a file that is not understood, and the obstacles are named', () => {
    write({
      ...portal,
      'backend/src/index.ts':
        "run(import('@backstage-community/plugin-rbac-backend'));",
    });
    expect(planOf().notes).toEqual([
      expect.stringMatching(
        /index.ts is not as create-app leaves it.*backend.add/,
      ),
      expect.stringContaining('RBAC plugin denies'),
    ]);
  });

  it.each([
    [
      {
        resolutions: { ...resolutions, '@tower/plugin-breakglass': undefined },
      },
    ],
    [{ devDependencies: { '@tower/breakglass-cli': 'file:cli.tgz' } }],
  ])(
    "are refused where a stranger's package could be installed (%#)",
    manifest => {
      write({ ...portal, 'package.json': manifest });
      expect(planOf).toThrow('whatever a registry has');
    },
  );

  it('do not overwrite a file that changed after the plan was shown', async () => {
    write(portal);
    const [change] = planOf().changes;
    write({ 'backend/package.json': { name: 'edited' } });
    await expect(change.apply()).rejects.toThrow('has changed meanwhile');
  });
});

describe('the directory for the keys', () => {
  it.each(['.', 'new/keys', '../keys', '../../link/keys'])(
    'cannot be %s, which is in the repository',
    path => {
      symlinkSync(join(home, 'repository'), join(home, 'link'));
      expect(() => secretsDirectory(path)).toThrow('inside this repository');
    },
  );

  it('can be beside it', () => {
    expect(secretsDirectory('../../repository-keys')).toMatch(
      /repository-keys$/,
    );
  });
});
