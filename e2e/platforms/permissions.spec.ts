import { load } from 'js-yaml';
import { inCheckout } from 'lab';
import { readFileSync, writeFileSync } from 'node:fs';
import { Client, ownerOf, requestFor } from '../api/Client.ts';
import { shellOf } from '../api/Terminal.ts';
import { flight } from '../pages/people.ts';
import type { TestApp } from '../support/app.ts';
import { expect, test } from '../support/fixtures.ts';
import { blockOf } from './manual.ts';

const denied = {
  status: 403,
  message: expect.stringContaining(
    'permission policy denies you tower.breakglass.request',
  ),
};
const adminOf = (app: TestApp) => new Client(app.admin, app.portal);
const glass = (app: TestApp) => requestFor(app, { breakGlass: true });

test(
  "Backstage's tutorial policy stops an admin's glass, until it has the manual's lines",
  { tag: '@full' },
  async ({ newApp, newPortal }) => {
    const words = (text: string) => text.replace(/\s+/g, ' ');
    expect(
      words(
        readFileSync(
          inCheckout('packages/backend/src/ownersOnlyPolicy.ts'),
          'utf8',
        ),
      ),
    ).toContain(words(blockOf('permissions.md', 'ts')));
    const [before, after] = await Promise.all(
      ['owners-only', 'owners-only-set-up'].map(async LAB_POLICY =>
        newApp({ ...flight, portal: await newPortal({ env: { LAB_POLICY } }) }),
      ),
    );
    expect(
      (await ownerOf(before).post('/sessions', requestFor(before))).state,
    ).toBe('requested');
    expect(
      await adminOf(before).refusal('POST', '/sessions', glass(before)),
    ).toMatchObject(denied);
    expect((await adminOf(after).post('/sessions', glass(after))).state).toBe(
      'approved',
    );
  },
);

test(
  "the RBAC plugin denies everyone, until it has the manual's role, which gives nobody more than their own",
  { tag: '@full' },
  async ({ newApp, newPortal }) => {
    const file = test.info().outputPath('policy.csv');
    writeFileSync(file, '');
    const config = load(blockOf('permissions.md', 'yaml'));
    Object.assign(config.permission.rbac, {
      'policies-csv-file': file,
      admin: { users: [{ name: 'group:default/admins' }] },
    });
    const portal = await newPortal({ config, env: { LAB_POLICY: 'rbac' } });
    const app = await newApp({ ...flight, portal });
    const [owner, teammate, admin] = [app.owner, app.teammate, app.admin].map(
      each => new Client(each, portal),
    );
    expect(
      await owner.refusal('POST', '/sessions', requestFor(app)),
    ).toMatchObject(denied);

    const role = blockOf('permissions.md', 'csv');
    writeFileSync(
      file,
      [app.groupRef, 'group:default/admins']
        .map((group, at) =>
          (at ? role.trim().split('\n').at(-1) : role).replace(
            'group:default/everyone',
            group,
          ),
        )
        .join(''),
    );
    await portal.backend.stop();
    await portal.backend.start();

    const listed = await fetch(
      `${portal.url}/api/permission/plugins/policies`,
      {
        headers: { authorization: `Bearer ${app.admin.token}` },
      },
    ).then(response => response.json());
    const { policies } = listed.find(
      ({ pluginId }) => pluginId === 'breakglass',
    );
    expect(
      policies
        .map(
          ({ name, policy }) =>
            `p, role:default/breakglass, ${name}, ${policy}, allow`,
        )
        .sort(),
    ).toEqual(role.match(/^p,.*/gm).sort());

    const { id } = await owner.post('/sessions', requestFor(app));
    await teammate.post(`/sessions/${id}/approve`);
    expect(await (await shellOf(owner, id)).run('echo $((6 * 7))')).toBe('42');
    await admin.end(id);
    expect(`${await teammate.recording(id)}`).toContain('42');
    expect((await admin.post('/sessions', glass(app))).state).toBe('approved');
    await admin.get('/audit');
    await admin.get('/locks');
    for (const path of ['/audit', '/locks', '/survey'])
      expect(await owner.refusal('GET', path)).toMatchObject({ status: 403 });
  },
);
