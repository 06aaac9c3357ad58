import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { manifestsCommand } from './command';

const checkout = join(__dirname, '../../../..');
const image = ['--image', `registry.example/debug@sha256:${'a'.repeat(64)}`];
const required = ['--user', 'portal', ...image];
const objectsIn = text => loadAll(text);

let out;
beforeEach(() => {
  out = mkdtempSync(join(tmpdir(), 'manifests-'));
});
afterEach(() => rmSync(out, { recursive: true }));

async function manifests(...args) {
  const write = jest.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await manifestsCommand()
      .exitOverride()
      .configureOutput({ writeErr() {} })
      .parseAsync(args, { from: 'user' });
    return objectsIn(write.mock.calls.join(''));
  } finally {
    write.mockRestore();
  }
}

it('renders what policies/ and rbac/ hold; "yarn example" brings them up to date', async () => {
  const { scripts } = JSON.parse(
    readFileSync(join(__dirname, '../../package.json'), 'utf8'),
  );
  const [, flags] = /manifests (.*) --out/.exec(scripts.example);
  await manifests(...flags.split(' '), '--out', out);

  const contents = (root, folder) =>
    readdirSync(join(root, folder)).map(name => [
      name,
      objectsIn(readFileSync(join(root, folder, name), 'utf8')),
    ]);
  expect(contents(checkout, 'policies')).toEqual(contents(out, 'policies'));
  expect(contents(checkout, 'rbac')).toEqual(contents(out, 'rbac'));
});

it('puts every policy before any right, in its output and in its sync waves', async () => {
  const objects = await manifests(...required);
  const waves = objects.map(({ metadata }) =>
    Number(metadata.annotations['argocd.argoproj.io/sync-wave']),
  );
  const lastPolicy = objects.findLastIndex(({ kind }) =>
    kind.includes('Admission'),
  );
  expect(waves).toEqual(waves.toSorted((a, b) => a - b));
  expect(objects.findIndex(({ kind }) => kind.includes('Role'))).toBe(
    lastPolicy + 1,
  );
  expect(waves[lastPolicy]).toBeLessThan(waves[lastPolicy + 1]);
});

it('keeps a name that YAML could read as a boolean', async () => {
  const objects = await manifests('--service-account', 'no/on', ...image);
  expect(
    objects.find(({ kind }) => kind === 'ClusterRoleBinding').subjects,
  ).toEqual([{ kind: 'ServiceAccount', namespace: 'no', name: 'on' }]);
});

it('can close exec to every service account', async () => {
  const objects = await manifests(...required, '--deny-service-accounts');
  const { spec } = objects.find(
    ({ metadata }) => metadata.name === 'tower-breakglass-no-exec',
  );
  expect(spec.variables).toContainEqual({
    name: 'serviceAccounts',
    expression: '[]',
  });
});

it.each([
  [image, '--service-account or --user'],
  [['--user', 'portal', '--image', 'debug:latest'], 'has the tag "latest"'],
  [['--service-account', 'breakglass', ...image], 'must be NAMESPACE/NAME'],
  [[...required, '--service-account', 'a/b'], 'cannot be used with'],
  [
    [...required, '--operator-group', 'system:authenticated'],
    'would exempt everybody',
  ],
  [[...required, '--label', 'colour=x'], 'must begin with one of app, env'],
  [[...required, '--label', 'app'], 'must be PURPOSE=KEY'],
  [[...required, '--label', 'app=a b'], 'Kubernetes label key'],
  [[...required, '--reaper-api-server', 'http://api'], 'https address'],
  [[...required, '--reaper-api-server', 'https://api:port'], 'https address'],
  [[...required, '--owners', 'team-shop'], 'must be NAMESPACE=GROUP'],
  [[...required, '--factor', 'mfa'], 'must be CLAIM=VALUE'],
  [[...required, '--issuer', 'http://id.example'], 'https address'],
  [[...required, '--user-claim', 'a || true'], "must be a claim's name"],
  [
    [...required, '--issuer', 'https://id.example'],
    'need --authentication-config',
  ],
  [
    [...required, '--authentication-config', 'never-written'],
    'needs --cluster, --issuer',
  ],
  [[...required, '--refuse-in', 'shop'], 'needs warnOnly'],
  [[...required, '--warn-only', '--warn-in', 'shop'], 'cannot go with'],
  [[...required, '--warn-in', 'Shop'], 'must be a Kubernetes name'],
  [[...required, '--jwt-prefix', 'aks'], 'such as aks:jwt:'],
  [[...required, '--kyverno-signer', 'me'], 'must be a workflow'],
  [
    [...required, '--egress-profiles', 'no-such-file.yaml'],
    'cannot use the egress profiles in no-such-file.yaml',
  ],
])('refuses %j, and says why', async (args, why) => {
  await expect(manifests(...args)).rejects.toThrow(why);
});

it('names the place of a mistake in the egress profiles', async () => {
  const file = join(out, 'egress.yaml');
  writeFileSync(
    file,
    'profiles: [{name: db, namespaces: [shop], egress: [{too: []}]}]',
  );
  await expect(
    manifests(...required, '--egress-profiles', file),
  ).rejects.toThrow('profiles[0].egress[0]');
});

it('reads egress profiles with merge keys and a date, as Windows saves them', async () => {
  const file = join(out, 'egress.yaml');
  const lines = [
    'profiles:',
    '  - &db {name: db, namespaces: [shop], egress: [{ports: [{port: 5432}]}]}',
    '  - {<<: *db, name: replica, description: 2026-01-01}',
  ];
  const render = text => {
    writeFileSync(file, text);
    return manifests(...required, '--egress-profiles', file);
  };
  const clean = await render(lines.join('\n'));
  expect(JSON.stringify(clean)).toContain('"2026-01-01"');
  expect(await render(`\ufeff${lines.join('\r\n')}`)).toEqual(clean);
});

it('removes a file that it no longer renders, and no other', async () => {
  await manifests(...required, '--kyverno-cleanup', '--out', out);
  writeFileSync(join(out, 'rbac/mine.yaml'), 'mine: true');
  await manifests(...required, '--out', out);
  expect(
    ['kyverno-cleanup', 'mine'].map(name =>
      existsSync(join(out, `rbac/${name}.yaml`)),
    ),
  ).toEqual([false, true]);
});

it("overwrites nobody's kustomization", async () => {
  writeFileSync(join(out, 'kustomization.yaml'), 'mine: true');
  await expect(manifests(...required, '--out', out)).rejects.toThrow(
    'was not rendered by this command',
  );
  expect(readFileSync(join(out, 'kustomization.yaml'), 'utf8')).toBe(
    'mine: true',
  );
});

describe("from the portal's configuration", () => {
  const breakglass = {
    image: image[1],
    groundClusters: ['dev'],
    labels: { app: 'example.com/app' },
    manifests: {
      serviceAccount: 'portal/breakglass',
      operatorGroups: ['sre'],
      warnOnly: true,
      refuseIn: ['pilot'],
    },
    clusters: {
      // eslint-disable-next-line no-template-curly-in-string
      dev: { token: '${NOT_SET_HERE}' },
      prod: {
        approval: 'cluster',
        jwtPrefix: 'aks:jwt:',
        manifests: {
          user: 'portal',
          warnOnly: false,
          owners: { shop: ['a', 'b'] },
        },
      },
    },
    stepUp: {
      issuer: 'https://id.example',
      clientId: 'page',
      factor: { values: ['mfa'] },
    },
  };
  const common = [
    ...image,
    '--label',
    'app=example.com/app',
    '--operator-group',
    'sre',
  ];
  function configured(args, changes = {}) {
    const file = join(out, 'app-config.yaml');
    writeFileSync(
      file,
      JSON.stringify({
        glidepath: { breakglass: { ...breakglass, ...changes } },
      }),
    );
    return manifests('--config', file, ...args);
  }

  it.each([
    [
      'dev',
      '--service-account portal/breakglass --ground --warn-only --refuse-in pilot',
    ],
    [
      'prod',
      '--user portal --approval cluster --jwt-prefix aks:jwt: --owners shop=a --owners shop=b',
    ],
  ])('%s is what the same flags render', async (cluster, flags) => {
    expect(await configured(['--cluster', cluster])).toEqual(
      await manifests(...common, ...flags.split(' ')),
    );
  });

  it('a flag replaces its setting, and no other', async () => {
    const [values] = await configured(
      '--cluster dev --user other --label env=stage --helm-values'.split(' '),
    );
    expect(values).toMatchObject({
      user: 'other',
      ground: true,
      refuseIn: ['pilot'],
      labels: { app: 'example.com/app', env: 'stage' },
    });
    expect(values).not.toHaveProperty('serviceAccount');
  });

  it('--cluster reads app-config.yaml, even beside an image and an identity', async () => {
    const flags = ['--cluster', 'dev', ...required];
    const expected = await configured(flags);
    const cwd = jest.spyOn(process, 'cwd').mockReturnValue(out);
    expect(await manifests(...flags).finally(() => cwd.mockRestore())).toEqual(
      expected,
    );
  });

  it('the authentication config needs no flag for the provider', async () => {
    const [fromConfig, fromFlags] = ['a', 'b'].map(name => join(out, name));
    await configured([
      '--cluster',
      'prod',
      '--authentication-config',
      fromConfig,
    ]);
    await manifests(
      ...[...required, '--authentication-config', fromFlags],
      ...'--cluster prod --jwt-prefix aks:jwt: --issuer https://id.example --client-id page --factor acr=mfa'.split(
        ' ',
      ),
    );
    expect(readFileSync(fromConfig, 'utf8')).toBe(
      readFileSync(fromFlags, 'utf8'),
    );
  });

  it.each([
    [[], {}, 'choose a cluster with --cluster. It has: dev, prod'],
    [['--cluster', 'test'], {}, 'has no cluster test'],
    [['--cluster', 'dev'], { manifests: undefined }, 'serviceAccount and user'],
    [
      ['--cluster', 'dev'],
      { manifests: { operatorGroup: ['sre'] } },
      'Unrecognized key: "operatorGroup"',
    ],
    [
      ['--cluster', 'dev'],
      { manifests: { operatorGroups: ['system:authenticated'] } },
      'would exempt everybody',
    ],
  ])('refuses %j with %j', async (args, changes, why) => {
    await expect(configured(args, changes)).rejects.toThrow(why);
  });
});

it.each([
  [
    'auth:\n\tsecret: private\n',
    /^cannot read \S+: Tabs are not allowed as indentation at line 2, column 1$/,
  ],
  ['', /there is no setting in it$/],
])(
  'says why the configuration %j cannot be read, and quotes none of it',
  async (text, why) => {
    const file = join(out, 'app-config.yaml');
    writeFileSync(file, text);
    await expect(manifests('--config', file)).rejects.toThrow(why);
  },
);
