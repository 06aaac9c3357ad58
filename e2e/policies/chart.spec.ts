import { expect, test } from '@playwright/test';
import { loadAll } from 'js-yaml';
import { attempt, inCheckout, run } from 'lab';
import { configOf, fileOf, image } from '../doctor/doctor.ts';

const chart = inCheckout('packages/helm-chart');
const template = (values: object) =>
  attempt(['helm', 'template', chart, '--values', fileOf(values)]);
const account = { serviceAccount: 'backstage/breakglass' };
const awkward = [
  'a "b" \\ <c> & d: #e',
  '{{ .Release.Name }}',
  'no',
  '1_000',
  'équipe',
];

const cases: Record<string, Record<string, unknown>> = {
  'the defaults': account,
  'a user on a Ground cluster, with other label keys': {
    user: awkward[0],
    ground: true,
    labels: { app: 'example.com/app', env: 'on', tier: '1' },
    operatorGroups: awkward,
    execServiceAccounts: ['no/on', 'ci/runner'],
    warnIn: ['shop', '123'],
  },
  'a service account by its username, and no exec at all': {
    user: 'system:serviceaccount:no:007',
    approval: 'step-up',
    operatorGroups: [],
    execServiceAccounts: [],
    warnOnly: true,
  },
  'the cluster level on AKS': {
    ...account,
    approval: 'cluster',
    jwtPrefix: 'aks:jwt:',
    owners: { shop: awkward, ledger: ['books'], '10': ['ten'], '9': ['nine'] },
    responders: ['on-call'],
    glassGroups: awkward,
    admins: ['admins'],
    warnOnly: true,
    refuseIn: ['shop'],
  },
  'the cluster level on a Ground cluster, with egress profiles and Kyverno': {
    ...account,
    image: image.replace(/^[^@]+/, 'registry.example:5000/team/debug'),
    ground: true,
    approval: 'cluster',
    egressProfiles: {
      namespaces: ['closed', 'shop'],
      profiles: [
        {
          name: 'db',
          description: `${awkward[0]}\n---\nsecond line`,
          namespaces: ['shop', 'no'],
          egress: [
            {
              to: [{ ipBlock: { cidr: 'fd00::/8' } }],
              ports: [{ port: 5432 }, { port: 'pg' }],
            },
          ],
        },
        { name: 'dns', namespaces: ['shop'], egress: [{}] },
      ],
    },
    reaperApiServer: 'https://api.example:6443/',
    kyvernoCleanup: true,
    kyvernoSigner:
      'https://github.com/OWNER/REPO/.github/workflows/release.yml@refs/heads/main',
  },
};

for (const [name, given] of Object.entries(cases))
  test(`helm template equals breakglass manifests, in the same order, for ${name}`, async () => {
    const values = { image, ...given };
    const {
      image: pinned,
      ground,
      approval,
      jwtPrefix,
      labels,
      ...manifests
    } = values;
    const config = configOf({
      image: pinned,
      labels,
      groundClusters: ground ? ['test'] : [],
      clusters: { test: { approval, jwtPrefix, manifests } },
    });
    const render = async (...flags: string[]) =>
      loadAll(
        await run(['breakglass', 'manifests', '--config', config, ...flags]),
      );
    const [expected, [printed]] = await Promise.all([
      render(),
      render('--helm-values'),
    ]);

    for (const each of [values, printed]) {
      const { stdout, stderr } = await template(each);
      expect(stderr).toBe('');
      expect(loadAll(stdout)).toEqual([
        {
          apiVersion: 'v1',
          kind: 'List',
          metadata: expect.anything(),
          items: expected,
        },
      ]);
    }
  });

test('the chart passes helm lint, and refuses what the command refuses', async () => {
  await run([
    'helm',
    'lint',
    '--strict',
    chart,
    '--values',
    fileOf({ image, ...account }),
  ]);
  const profile = { name: 'db', namespaces: ['shop'], egress: [{}] };
  for (const [values, why] of [
    [{ image: undefined }, "missing property 'image'"],
    [{ image: 'debug:1' }, '/image'],
    [{ serviceAccount: undefined }, 'exactly one of serviceAccount and user'],
    [{ user: 'portal' }, 'exactly one of serviceAccount and user'],
    [{ operatorGroup: ['sre'] }, 'operatorGroup'],
    [{ operatorGroups: ['system:authenticated'] }, '/operatorGroups/0'],
    [{ admins: ['a\nb'] }, '/admins/0'],
    [{ warnOnly: 'false' }, '/warnOnly'],
    [{ refuseIn: ['shop'] }, 'needs warnOnly'],
    [{ warnOnly: true, warnIn: ['shop'] }, 'cannot go with warnOnly'],
    [{ egressProfiles: { profiles: [{ ...profile, name: 'none' }] } }, '/name'],
    [
      { egressProfiles: { profiles: [{ ...profile, egress: [{ to: [] }] }] } },
      '/to',
    ],
  ] as const)
    expect(await template({ image, ...account, ...values })).toMatchObject({
      ok: false,
      stderr: expect.stringContaining(why),
    });
});
