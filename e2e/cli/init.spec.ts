import { expect, test } from '@playwright/test';
import { attempt, BUCKET, minioUrl, run } from 'lab';
import {
  existsSync,
  globSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { addNamespace, startCluster } from '../policies/cluster.ts';
import { flight } from '../policies/installation.ts';
import { kubectl } from '../support/kubectl.ts';

const image = process.env.LAB_DEBUG_IMAGE ?? '';
const files = {
  'package.json': JSON.stringify({
    devDependencies: { '@tower/breakglass-cli': '^0.2.0' },
  }),
  'app-config.yaml':
    'app:\n  packages: all\nauth:\n  secret: theirs-and-private\n',
  'packages/app/package.json': '{}',
  'packages/backend/package.json': '{}',
  'packages/backend/src/index.ts': 'backend.start();\n',
};

test('init shows its changes, makes them once, keeps its secrets out of sight, and ends with doctor', async () => {
  test.setTimeout(600_000);
  const home = mkdtempSync(join(tmpdir(), 'init-'));
  const [portal, secrets] = ['portal', 'secrets'].map(name => join(home, name));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(portal, path)), { recursive: true });
    writeFileSync(join(portal, path), text);
  }
  const contents = (root: string) =>
    Object.fromEntries(
      globSync('**/*.*', { cwd: root }).map(path => [
        path,
        readFileSync(join(root, path), 'utf8'),
      ]),
    );
  const cluster = await startCluster('1.34');
  const env = {
    ...process.env,
    KUBECONFIG: cluster.kubeconfig,
    BREAKGLASS_SECRETS: secrets,
    TOWER_BREAKGLASS_ANCHOR_KEY: undefined,
  };
  let said = '';
  async function init(...flags: string[]) {
    const { ok, stdout, stderr } = await attempt(
      ['breakglass', 'init', ...flags],
      { cwd: portal, env },
    );
    said += stdout + stderr;
    return { ok, text: stdout + stderr };
  }
  const settings = [
    '--image',
    image,
    '--store-url',
    minioUrl,
    '--bucket',
    BUCKET,
    '--rekor-url',
    process.env.LAB_REKOR_URL,
  ];

  try {
    await addNamespace(cluster, 'shop-prod', flight);
    const unasked = await init(...settings, '--operator-group', 'sre');
    expect(unasked.ok).toBe(false);
    expect(unasked.text).toMatch(
      /refused at once .*: shop-prod[^]*you too lose[^]*Nothing was changed/,
    );
    expect(contents(portal)).toEqual(files);
    expect(existsSync(secrets)).toBe(false);
    expect(await kubectl(['get', 'validatingadmissionpolicies'], cluster)).toBe(
      '',
    );

    const first = await init(...settings, '--yes');
    expect(first.text).toMatch(
      /credential works, and is system:serviceaccount:breakglass-portal:breakglass[^]*anchor key is P-256[^]*Verdict: passed/,
    );
    expect(first.ok).toBe(true);
    expect(
      await kubectl(
        [
          'get',
          'validatingadmissionpolicies,validatingadmissionpolicybindings',
        ],
        cluster,
      ),
    ).not.toContain('-init-');
    const [written, keys] = [portal, secrets].map(contents);
    for (const name of ['anchor.pem', 'main.kubeconfig'])
      expect(statSync(join(secrets, name)).mode & 0o777).toBe(0o600);
    const rendered = await run(['breakglass', 'manifests'], {
      cwd: portal,
      env,
    });
    expect(
      await attempt(['kubectl', 'diff', '--filename=-'], {
        env,
        input: rendered,
      }),
    ).toMatchObject({ ok: true, stdout: '' });

    expect((await init(...settings, '--dry-run')).text).toContain(
      'There is nothing to change',
    );
    expect((await init('--cluster', 'second', '--yes')).text).toContain(
      'as cluster main',
    );
    expect(
      (
        await init(
          '--kubeconfig',
          process.env.KUBECONFIG,
          '--context',
          'lab',
          '--yes',
        )
      ).text,
    ).toContain('the portal has cluster main at');

    // On a colleague's machine the credential can be fetched, and the anchor key must not be replaced.
    rmSync(secrets, { recursive: true });
    const context = (
      await kubectl(['config', 'current-context'], cluster)
    ).trim();
    expect(
      (await init('--yes', '--no-manifests', '--context', context)).text,
    ).toContain('There is no anchor key here');
    expect(contents(secrets)).toEqual({
      'main.kubeconfig': keys['main.kubeconfig'],
    });
    expect(contents(portal)).toEqual(written);

    const hidden = [
      /token: (.*)/.exec(keys['main.kubeconfig'])[1],
      keys['anchor.pem'].split('\n')[1],
      process.env.TOWER_BREAKGLASS_MINIO_SECRET_KEY,
    ];
    for (const secret of hidden)
      expect(said + JSON.stringify(written)).not.toContain(secret);
    expect(said).not.toContain('theirs-and-private');
  } finally {
    await cluster.stop();
    rmSync(home, { recursive: true });
  }
});
