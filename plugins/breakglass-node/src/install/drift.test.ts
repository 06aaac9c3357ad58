import {
  defaultLabelKeys,
  describeNoExec,
  findPolicyDrift,
  findRoleDrift,
  probesOf,
  readNoExecOptions,
  renderManifests,
  Stage,
} from '../internal';
import { launchOf } from '../testing';

const expected = {
  identity: { kind: 'User', name: 'portal' },
  image: launchOf().image,
  groundCluster: false,
  keys: defaultLabelKeys,
};
const rendered = (options = {}) =>
  JSON.parse(
    JSON.stringify(
      renderManifests({ ...expected, ...options }).flatMap(
        file => file.objects,
      ),
    ),
  );
const find = (objects, kind, name) =>
  objects.find(object => object.kind === kind && object.metadata.name === name);

async function driftOf(objects) {
  const read = async ({ kind, name }) => find(objects, kind, name);
  return [
    ...(await findPolicyDrift(read, expected)),
    ...(await findRoleDrift(read, expected)),
  ];
}

it("accepts any of the operator's choices for no-exec, reads each back, and words each differently", async () => {
  const choices = [true, false].flatMap(warnOnly =>
    [[], ['a'], ['a', 'b']].map(exceptions => ({
      operatorGroups: ['sre', 'a "b"'],
      serviceAccounts: [],
      warnOnly,
      exceptions,
    })),
  );
  for (const noExec of choices) {
    const objects = rendered({ noExec });
    expect(await driftOf(objects)).toEqual([]);
    expect(
      await readNoExecOptions(async ({ kind, name }) =>
        find(objects, kind, name),
      ),
    ).toEqual(noExec);
  }
  expect(new Set(choices.map(describeNoExec)).size).toBe(choices.length);
});

it('names each policy, role or binding that is missing', async () => {
  const objects = rendered();
  for (const gone of objects.filter(({ kind }) =>
    /Admission|ClusterRole/.test(kind),
  )) {
    expect(await driftOf(objects.filter(object => object !== gone))).toEqual([
      { kind: gone.kind, name: gone.metadata.name, problem: 'is missing' },
    ]);
  }
});

const policy = 'ValidatingAdmissionPolicy';
const binding = 'ValidatingAdmissionPolicyBinding';

it.each([
  [policy, 'no-exec', 'spec.validations[0].expression', 'true'],
  [
    policy,
    'no-exec',
    'spec.variables[0].expression',
    '["system:authenticated"]',
  ],
  [
    policy,
    'no-exec',
    'spec.variables[0].expression',
    'request.userInfo.groups',
  ],
  [policy, 'no-exec', 'spec.variables[3].expression', 'true'],
  [policy, 'no-exec', 'spec.matchConditions[0].expression', 'false'],
  [
    policy,
    'rolebinding',
    'spec.matchConstraints.objectSelector',
    { matchLabels: { a: 'b' } },
  ],
  [
    policy,
    'rolebinding',
    'spec.matchConstraints.resourceRules[0].scope',
    'Cluster',
  ],
  [binding, 'no-exec', 'spec.validationActions[0]', 'Audit'],
  [
    binding,
    'no-exec',
    'spec.matchResources.namespaceSelector.matchExpressions[0].key',
    'team',
  ],
  [
    binding,
    'no-exec',
    'spec.matchResources.objectSelector',
    { matchLabels: { a: 'b' } },
  ],
  [binding, 'copy-pod', 'spec.validationActions[0]', 'Warn'],
  [
    binding,
    'copy-pod',
    'spec.matchResources',
    { namespaceSelector: { matchLabels: { a: 'b' } } },
  ],
  ['ClusterRole', 'binder', 'rules[1].resourceNames', undefined],
  ['ClusterRole', 'reader', 'aggregationRule', { clusterRoleSelectors: [{}] }],
  [
    'ClusterRoleBinding',
    'binder',
    'subjects[1]',
    { kind: 'Group', name: 'developers' },
  ],
])('notices a %s %s changed at %s', async (kind, shortName, path, value) => {
  const objects = rendered();
  const name = `tower-breakglass-${shortName}`;
  const keys = path.match(/\w+/g);
  keys
    .slice(0, -1)
    .reduce((parent, key) => parent[key], find(objects, kind, name))[
    keys.at(-1)
  ] = value;
  expect(await driftOf(objects)).toEqual([
    { kind, name, problem: `differs at ${path}` },
  ]);
});

it.each([
  [
    { image: `other@sha256:${'b'.repeat(64)}` },
    ['debug-container', 'copy-pod'],
  ],
  [{ groundCluster: true }, ['rolebinding', 'no-exec']],
  [{ jwtPrefix: 'aks:jwt:' }, ['attestation']],
])('notices policies rendered with %j', async (options, names) => {
  expect((await driftOf(rendered(options))).map(({ name }) => name)).toEqual(
    names.map(name => `tower-breakglass-${name}`),
  );
});

it('fails when the cluster cannot be read', async () => {
  await expect(
    findPolicyDrift(() => Promise.reject(new Error('forbidden')), expected),
  ).rejects.toThrow('forbidden');
});

it('has a probe for each rule of each policy that needs no sign-in, in a live pod or a copy for the rules that they share', () => {
  const probes = probesOf(new Stage(expected, 'stage'), {
    operatorGroup: 'sre',
    now: new Date(0),
  });
  const messages = rendered().flatMap(({ kind, spec }) =>
    kind === policy
      ? spec.validations
          .filter(
            rule => !rule.expression.startsWith('!variables.needsWarrant'),
          )
          .map(rule => rule.message)
      : [],
  );
  expect(
    messages.filter(
      message => !probes.some(probe => message.includes(probe.message)),
    ),
  ).toEqual([]);
});
