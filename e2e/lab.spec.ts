import { readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import {
  attempt,
  BUCKET,
  catalogUrl,
  inCheckout,
  LEGACY_BUCKET,
  minioUrl,
  run,
} from 'lab';
import { expect, test } from './support/fixtures.ts';
import { kubectl, tryKubectl } from './support/kubectl.ts';
import { labPortal, signIn } from './support/portal.ts';

async function ownershipOf(token, portal = labPortal) {
  const response = await fetch(`${portal.url}/api/auth/v1/userinfo`, {
    headers: { authorization: `Bearer ${token}` },
  });
  return (await response.json()).claims.ent;
}

test(
  'each demo account signs in as a member of its group',
  { tag: '@full' },
  async () => {
    const groups = {
      developer: 'team-shop',
      teammate: 'team-shop',
      admin: 'admins',
      auditor: 'auditors',
      outsider: 'team-ledger',
    };
    for (const [user, group] of Object.entries(groups)) {
      const token = await run([inCheckout('lab/token'), user]);
      expect((await ownershipOf(token.trim())).sort()).toEqual([
        `group:default/${group}`,
        `user:default/${user}`,
      ]);
    }
  },
);

test('a name that the catalog lacks gets no token', async () => {
  expect(await attempt([inCheckout('lab/token'), 'stranger'])).toMatchObject({
    ok: false,
    stdout: '',
    stderr: expect.stringContaining('stranger cannot sign in'),
  });
});

test(
  'a person picks an account, sees the catalog and switches account, with no request to the outside',
  { tag: '@full' },
  async ({ page }) => {
    const hosts = new Set();
    page.on('request', request => hosts.add(new URL(request.url()).hostname));
    const choose = async account => {
      await page.getByRole('button', { name: 'Sign In' }).click();
      await page
        .getByRole('button', { name: new RegExp(`^${account} `) })
        .click();
    };

    await page.goto('/');
    await choose('developer');
    await expect(
      page.getByRole('link', { name: 'shop', exact: true }),
    ).toBeVisible();

    await page.getByRole('link', { name: 'Settings' }).click();
    await expect(page.getByText('developer@example.com')).toBeVisible();
    await page.getByTestId('user-settings-menu').click();
    await page.getByTestId('sign-out').click();
    await choose('outsider');
    await expect(
      page.getByRole('link', { name: 'ledger', exact: true }),
    ).toBeVisible();

    expect([...hosts]).toEqual(['localhost']);
  },
);

test('the lab has no route beyond its own bridge', () => {
  const routes = readFileSync('/proc/self/net/route', 'utf8')
    .trim()
    .split('\n')
    .slice(1);
  expect(routes.map(route => route.split('\t').slice(0, 3))).toEqual([
    ['lab0', '0000580A', '00000000'],
  ]);
});

test("no pod's interface has an address whose coming and going would drop a browser's requests", () => {
  const addressed = Object.keys(networkInterfaces());
  expect(addressed.sort()).toEqual(['lab0', 'lo']);
});

test('the demo app has no shell, and fails for want of its database', async ({
  app,
}) => {
  const proxy = `/api/v1/namespaces/${app.namespace}/pods/${app.pod}:8080/proxy`;
  expect(await kubectl(['get', '--raw', `${proxy}/healthz`])).toBe('ok\n');
  expect(
    (await tryKubectl(['get', '--raw', `${proxy}/orders`])).stderr,
  ).toContain('ServiceUnavailable');

  const shell = await tryKubectl(['exec', app.pod, '--', '/bin/sh'], {
    namespace: app.namespace,
  });
  expect(shell.stderr).toContain('no such file or directory');
});

test("the store's key can put and get, but not list or delete, and root cannot delete a version", async () => {
  const {
    TOWER_BREAKGLASS_MINIO_ACCESS_KEY: key,
    TOWER_BREAKGLASS_MINIO_SECRET_KEY: secret,
  } = process.env;
  const env = {
    ...process.env,
    MC_HOST_key: minioUrl.replace('//', `//${key}:${secret}@`),
  };
  const mc = (...args) => attempt(['mc', '--json', ...args], { env });
  const object = `${BUCKET}/lab-test/${crypto.randomUUID()}`;

  await run(['mc', 'pipe', '--quiet', `key/${object}`], {
    env,
    input: 'evidence',
  });
  expect(await run(['mc', 'cat', `key/${object}`], { env })).toBe('evidence');
  expect((await mc('ls', `key/${BUCKET}`)).stdout).toContain('Access Denied');
  expect((await mc('rm', `key/${object}`)).stdout).toContain('Access Denied');

  const old = object.replace(BUCKET, LEGACY_BUCKET);
  await run(['mc', 'cp', `lab/${object}`, `lab/${old}`]);
  expect(await run(['mc', 'cat', `key/${old}`], { env })).toBe('evidence');
  expect((await mc('cp', `key/${object}`, `key/${old}`)).stdout).toMatch(
    /Access Denied|Insufficient permissions/,
  );

  const { versionID } = JSON.parse((await mc('stat', `lab/${object}`)).stdout);
  expect(
    (await mc('rm', '--version-id', versionID, `lab/${object}`)).stdout,
  ).toContain('WORM protected');
});

test(
  "a test's own portal keeps its tokens and its catalog when it is killed",
  { tag: '@full' },
  async ({ page, newPortal, newApp }) => {
    const portal = await newPortal({
      pages: true,
      config: { app: { title: 'Second portal' } },
    });
    const app = await newApp({ portal, cicd: 'environments: []', bare: true });
    expect(
      await (await fetch(`${catalogUrl}/${app.name}/cicd.yaml`)).text(),
    ).toBe('environments: []');

    await portal.backend.kill();
    await expect(fetch(portal.url)).rejects.toThrow();
    await portal.backend.start();

    expect(await ownershipOf(app.owner.token, portal)).toContain(app.groupRef);
    await signIn(page, app.owner, { portal });
    await expect(page).toHaveTitle(/Second portal/);
    await expect(
      page.getByRole('link', { name: app.name, exact: true }),
    ).toBeVisible();
  },
);
