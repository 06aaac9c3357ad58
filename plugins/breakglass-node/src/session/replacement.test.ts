import { termsOf } from '@tower/plugin-breakglass-common/internal';
import { workloadOf } from './workload';
import {
  coverOf,
  lineageOf,
  showsBuild,
  takesPlace,
  whyNotCovered,
} from './replacement';

function podOf(
  name,
  { hash = 'aaa', kind = 'ReplicaSet', owner = `web-${hash}` } = {},
) {
  // Kubernetes names this volume afresh in each pod.
  const token = `kube-api-access-${name}`;
  return {
    metadata: {
      name,
      uid: name,
      labels: { 'pod-template-hash': hash },
      ownerReferences: [{ kind, name: owner, controller: true }],
    },
    spec: {
      nodeName: 'node-1',
      containers: [
        {
          name: 'web',
          image: 'web:1',
          env: [{ name: 'MODE', value: 'a' }],
          volumeMounts: [
            { name: 'secrets', mountPath: '/secrets' },
            { name: token, mountPath: '/token' },
          ],
        },
        { name: 'proxy', image: 'proxy:1', volumeMounts: [] },
      ],
      volumes: [
        {
          name: 'secrets',
          secret: { secretName: 'web', items: [{ key: 'a' }] },
        },
        { name: token, projected: { sources: [{ serviceAccountToken: {} }] } },
      ],
    },
    status: { containerStatuses: [{ name: 'web', imageID: 'web@sha256:1' }] },
  };
}

function approved(pod, { approval = 'portal', ...asked } = {}) {
  const terms = termsOf(asked);
  const lineage = lineageOf(pod, 'web', terms);
  return {
    ...terms,
    approval,
    lineage,
    pod: pod.metadata.name,
    container: 'web',
    image: 'web:1',
  };
}

function afterRollout(change, terms) {
  const next = podOf('web-2', { hash: 'bbb' });
  change(next.spec.containers[0], next.spec, next);
  return whyNotCovered(next, approved(podOf('web-1'), terms));
}

const mount = source => (web, spec) => {
  web.volumeMounts.push({ name: 'new', mountPath: '/new' });
  spec.volumes.push({ name: 'new', ...source });
};
const newVariable = web => web.env.push({ name: 'TOKEN', value: 'x' });
const newProxy = (_, spec) => (spec.containers[1].image = 'proxy:2');

describe("a pod's replacement", () => {
  it.each([
    ['no change', () => {}],
    ['less to read', web => web.volumeMounts.shift()],
    ['another value', web => (web.env[0].value = 'b'), { processAccess: true }],
    ['a variable that the shell cannot see', newVariable],
    ['a sidecar that the shell cannot see', newProxy],
    ['another command that does not run', web => (web.args = ['-v'])],
  ])('is covered with %s', (_, change, terms = {}) => {
    expect(afterRollout(change, terms)).toBeUndefined();
  });

  it.each([
    ['has another image, web:2', web => (web.image = 'web:2')],
    [
      'another build of web:1',
      (_, __, pod) =>
        (pod.status.containerStatuses[0].imageID = 'web@sha256:2'),
    ],
    ['has no container web', web => (web.name = 'app')],
    ['Secret keys at /new in web', mount({ secret: { secretName: 'keys' } })],
    [
      'Secret keys at /new',
      mount({ projected: { sources: [{ secret: { name: 'keys' } }] } }),
    ],
    ['ConfigMap more at /new', mount({ configMap: { name: 'more' } })],
    [
      'PersistentVolumeClaim data',
      mount({ persistentVolumeClaim: { claimName: 'data' } }),
    ],
    ['emptyDir new', mount({ emptyDir: {} })],
    ['csi volume', mount({ csi: { driver: 'vault' } })],
    [
      'a token for vault',
      mount({
        projected: {
          sources: [{ serviceAccountToken: { audience: 'vault' } }],
        },
      }),
    ],
    [
      'read: Secret web at /secrets',
      (_, spec) => delete spec.volumes[0].secret.items,
    ],
    [
      'at /secrets in proxy',
      (web, spec) => spec.containers[1].volumeMounts.push(web.volumeMounts[0]),
    ],
    [
      'Secret keys as variables',
      web => (web.envFrom = [{ secretRef: { name: 'keys' } }]),
    ],
    [
      'key k of Secret keys as MODE',
      web =>
        (web.env[0].valueFrom = { secretKeyRef: { name: 'keys', key: 'k' } }),
    ],
    ['service account root', (_, spec) => (spec.serviceAccountName = 'root')],
    ["the node's network", (_, spec) => (spec.hostNetwork = true)],
    ['the variable TOKEN', newVariable, { processAccess: true }],
    ['the command ', web => (web.args = ['-v']), { hold: false }],
    ['the image proxy:2', newProxy, { hold: false }],
  ])('is not covered if it says: %s', (words, change, terms = {}) => {
    expect(afterRollout(change, terms)).toContain(words);
  });

  it('is not covered if a container that writes its files is set up otherwise', () => {
    const withAgent = (name, value) => {
      const pod = podOf(name);
      const [web, agent] = pod.spec.containers;
      mount({ emptyDir: {} })(web, pod.spec);
      agent.volumeMounts.push({ name: 'new', mountPath: '/out' });
      agent.env = [{ name: 'VAULT_CONFIG', value }];
      return pod;
    };
    const reading = approved(withAgent('web-1', 'one'), { volumeAccess: true });
    expect(whyNotCovered(withAgent('web-2', 'one'), reading)).toBeUndefined();
    expect(whyNotCovered(withAgent('web-2', 'one, two'), reading)).toMatch(
      /files written by .* in proxy/,
    );
  });

  it('cannot be used until it shows its build, if the first pod did', () => {
    const pending = { ...podOf('web-2'), status: {} };
    expect(showsBuild(pending, approved(podOf('web-1')))).toBe(false);
    expect(showsBuild(pending, approved(pending))).toBe(true);
    expect(showsBuild(podOf('web-2'), approved(podOf('web-1')))).toBe(true);
  });

  it("is promised at the cluster level no more than the policy admits, on the node's network or with no template", () => {
    const live = { approval: 'cluster', mode: 'live' };
    const [onNode, plain] = [podOf('web-1'), podOf('web-1')];
    onNode.spec.hostNetwork = true;
    plain.metadata.labels = {};
    expect(coverOf(approved(onNode, live))).toBe('template');
    expect(coverOf(approved(plain, live))).toBe('workload');
    expect(coverOf(approved(plain, { ...live, volumeAccess: true }))).toBe(
      'none',
    );
  });

  it('at the cluster level must have the same template, for a live shell that reads the app', () => {
    const level = { approval: 'cluster' };
    const reading = { ...level, mode: 'live', volumeAccess: true };
    expect(afterRollout(() => {}, reading)).toContain('another pod template');
    expect(
      whyNotCovered(podOf('web-2'), approved(podOf('web-1'), reading)),
    ).toBeUndefined();
    for (const terms of [{ mode: 'live' }, { volumeAccess: true }])
      expect(afterRollout(() => {}, { ...level, ...terms })).toBeUndefined();

    const daemon = name => podOf(name, { kind: 'DaemonSet', owner: 'web' });
    expect(
      whyNotCovered(
        daemon('web-2'),
        approved(daemon('web-1'), { ...level, mode: 'live' }),
      ),
    ).toContain('cannot hold to these terms');
  });

  it.each([
    ['ReplicaSet', {}, true],
    ['ReplicaSet', { owner: 'web-admin-aaa' }, false],
    ['StatefulSet', {}, false],
    ['StatefulSet', { name: 'web-1' }, true],
    ['DaemonSet', {}, true],
    ['DaemonSet', { nodeName: 'node-2' }, false],
  ])(
    'under a %s, with %j, takes its place: %s',
    (kind, { name = 'web-2', owner, nodeName = 'node-1' }, expected) => {
      const next = podOf(name, { kind, owner });
      next.spec.nodeName = nodeName;
      expect(takesPlace(next, approved(podOf('web-1', { kind })))).toBe(
        expected,
      );
    },
  );

  it('is never looked for if no controller made the pod, or a statement could not name its image', () => {
    const [bare, odd] = [podOf('web-1'), podOf('web-1')];
    delete bare.metadata.ownerReferences;
    odd.spec.containers[0].image = 'web:1;replaces=';
    for (const pod of [bare, odd])
      expect(takesPlace(pod, approved(pod))).toBe(false);
  });
});

it.each([
  ['backup-29979360', { kind: 'CronJob', name: 'backup' }],
  ['backup-20270101', { kind: 'Job', name: 'backup-20270101' }],
])('the pod of Job %s belongs to %j', (owner, workload) => {
  const pod = podOf('backup', { kind: 'Job', owner });
  pod.metadata.creationTimestamp = new Date('2027-01-01T00:00:05Z');
  expect(workloadOf(pod)).toEqual(workload);
});
