import { expect } from '@playwright/test';
import { attempt, run } from 'lab';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../api/Client.ts';
import { signInAccount } from '../support/app.ts';
import { openEstate, podsEach } from '../support/estate.ts';
import { kubectl, kubectlJson } from '../support/kubectl.ts';
import { test } from './Cli.ts';

const size = process.env.LAB_FULL ? 300 : 12;

test(`survey changes nothing in ${size} namespaces, and its patch makes them targets`, async ({
  newCli,
}) => {
  test.setTimeout(600_000);
  const estate = await openEstate(size);
  try {
    const { kubeconfig } = estate.cluster;
    const cli = newCli();
    Object.assign(cli.env, estate.env);
    const namespaces = async () =>
      (await kubectlJson(['get', 'namespaces'], { kubeconfig })).items;
    await kubectl(
      ['label', 'namespace', 'service-1-prod', 'hangar.io/env=live'],
      { kubeconfig },
    );
    const before = await namespaces();

    const { status, stdout, stderr } = await cli.run([
      'survey',
      '--out',
      'patches',
    ]);
    expect(status, stderr).toBe(0);
    expect(`${stdout}`).toMatch(
      /^lab +service-0-prod +suggested +service-0 +prod +flight +2 +1$/m,
    );
    expect(`${stdout}`).toMatch(/^lab +default +no match$/m);
    expect(`${stdout}`).toContain(
      'lab/service-1-prod\n  - Its labels are half set',
    );
    expect(await namespaces()).toEqual(before);

    const file = join(cli.home, 'patches/lab.sh');
    appendFileSync(file, '# Reviewed\n');
    expect((await cli.run(['survey', '--out', 'patches'])).stderr).toContain(
      'exists and differs',
    );
    expect(readFileSync(file, 'utf8')).toContain('# Reviewed');

    // A namespace of the same name that is not the one surveyed, as in another cluster.
    const last = `${estate.names.at(-1)}-prod`;
    const uid = before.find(({ metadata }) => metadata.name === last).metadata
      .uid;
    await run(['sed', '-i', `s/${uid}/${before[0].metadata.uid}/`, file]);
    expect(
      await attempt(['sh', file, '--kubeconfig', kubeconfig]),
    ).toMatchObject({ ok: false, stderr: expect.stringMatching(/uid/i) });
    const surveyed = async () =>
      JSON.parse(
        `${(await cli.run(['survey', '--json', '--out', 'again'])).stdout}`,
      ).namespaces;
    expect(
      (await surveyed())
        .filter(({ patch }) => patch)
        .map(each => each.namespace),
    ).toEqual([last]);
    await run([
      'sh',
      join(cli.home, 'again/lab.sh'),
      '--kubeconfig',
      kubeconfig,
    ]);

    const targets = (await surveyed()).filter(({ isTarget }) => isTarget);
    expect(
      targets
        .map(each => [each.namespace, each.components, each.problems])
        .sort(),
    ).toEqual(
      estate.names
        .map(name => [`${name}-prod`, [`component:default/${name}`], []])
        .sort(),
    );
    const kept = await kubectlJson(
      [
        'get',
        'namespaces',
        '--selector=hangar.io/app,pod-security.kubernetes.io/enforce',
      ],
      { kubeconfig },
    );
    expect(kept.items).toHaveLength(size);

    const owner = await signInAccount('team-0-a', estate.portal);
    const { environments } = await new Client(owner, estate.portal).get(
      '/targets?entityRef=component:default/service-1',
    );
    expect(environments).toMatchObject([
      {
        namespace: 'service-1-prod',
        environment: 'live',
        tier: 'flight',
        pods: { length: podsEach },
      },
    ]);
    cli.env.BREAKGLASS_TOKEN = owner.token;
    expect((await cli.run(['survey'])).stderr).toContain(
      'Only an admin can survey',
    );
  } finally {
    await estate.close();
  }
});
