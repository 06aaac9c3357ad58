import { buildCopy, buildEphemeralContainer } from '../../internal';
import { launchOf, samplePods } from '../../testing';

const { sessionId, image } = launchOf();
const name = `breakglass-${sessionId}`;
const copyOf = (pod, terms = {}, more = {}) =>
  buildCopy(pod, launchOf(terms, more));

const resources = {
  requests: { cpu: '50m', memory: '64Mi' },
  limits: { cpu: '500m', memory: '512Mi' },
};
const ephemeral = buildEphemeralContainer(samplePods.plain, launchOf());
const shellWith = fallback => ({
  ...ephemeral,
  args: ephemeral.args.map(flag =>
    flag
      .replace(/^--fallback=.*/, `--fallback=${fallback}`)
      .replace(/^--memory=.*/, `--memory=${448 * 2 ** 20}`)
      .replace(/^--scratch=.*/, `--scratch=${256 * 2 ** 20}`),
  ),
  resources,
});
const shell = shellWith('allow');
/** It shares the network and /dev/shm with an app that runs, or can see the app's processes. */
const besideApp = shellWith('none');
const locked = shell.securityContext;
const asApp = { ...locked, runAsUser: 1234, runAsGroup: 5678 };
const holdMount = { name: 'breakglass-hold', mountPath: '/.breakglass' };
const holdVolume = { name: 'breakglass-hold', emptyDir: {} };
const app = { name: 'app', image: 'registry.example/app:1' };
const held = {
  ...app,
  command: ['/.breakglass/breakglass-supervisor', 'hold'],
  args: [name],
  resources: {
    requests: { cpu: '1m', memory: '8Mi' },
    limits: { cpu: '1000m', memory: '1024Mi' },
  },
  securityContext: locked,
  volumeMounts: [{ ...holdMount, readOnly: true }],
};
const besideHeld = {
  ...besideApp,
  args: [...besideApp.args, `--app=held:${name}`],
};
const supervisor = '/usr/local/bin/breakglass-supervisor';
const installer = {
  name: 'breakglass-hold',
  image,
  imagePullPolicy: 'IfNotPresent',
  command: [supervisor, 'sleep'],
  lifecycle: {
    postStart: { exec: { command: [supervisor, 'install', '/.breakglass'] } },
  },
  resources: { ...held.resources, limits: { cpu: '500m', memory: '32Mi' } },
  securityContext: locked,
  volumeMounts: [holdMount],
};
const seeing = { processAccess: true };
const base = {
  restartPolicy: 'Never',
  activeDeadlineSeconds: 1800,
  terminationGracePeriodSeconds: 1,
  automountServiceAccountToken: false,
  shareProcessNamespace: false,
};
const heldSpec = {
  ...base,
  shareProcessNamespace: true,
  containers: [installer, held, besideHeld],
  volumes: [holdVolume],
};

it.each(['plain', 'stateful', 'nodeAgent', 'meshed', 'downward'])(
  'the default copy of the %s pod has only the shell',
  kind => {
    expect(copyOf(samplePods[kind]).spec).toEqual({
      ...base,
      containers: [shell],
    });
  },
);

it("holds the app asleep, under none of the original's labels", () => {
  expect(copyOf(samplePods.plain, seeing)).toEqual({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      name,
      namespace: 'shop',
      labels: {
        'app.kubernetes.io/managed-by': 'tower-breakglass',
        'hangar.io/breakglass-copy': 'true',
        'hangar.io/breakglass-egress': 'none',
        'hangar.io/breakglass-session': sessionId,
        'cleanup.kyverno.io/ttl': '30m',
        'sidecar.istio.io/inject': 'false',
        'istio.io/dataplane-mode': 'none',
        'kuma.io/sidecar-injection': 'disabled',
        'admission.datadoghq.com/enabled': 'false',
      },
      annotations: {
        'hangar.io/breakglass-original': 'web-0',
        'hangar.io/breakglass-process-access': sessionId,
        'linkerd.io/inject': 'disabled',
        'openservicemesh.io/sidecar-injection': 'disabled',
        'consul.hashicorp.com/connect-inject': 'false',
        'appmesh.k8s.aws/sidecarInjectorWebhook': 'disabled',
        'dynatrace.com/inject': 'false',
        'k8tz.io/inject': 'false',
        'karpenter.sh/do-not-disrupt': 'true',
        'kubernetes.azure.com/no-http-proxy-vars': 'true',
        'eks.amazonaws.com/skip-containers': `breakglass-hold,app,${name}`,
      },
    },
    spec: heldSpec,
  });
});

it('lets through no field that it does not know', () => {
  const spec = {
    ...samplePods.plain.spec,
    newField: true,
    resourceClaims: [{ name: 'gpu' }],
    containers: [{ ...app, newField: true }],
  };
  expect(copyOf({ ...samplePods.plain, spec }, seeing).spec).toEqual(heldSpec);
  expect(copyOf({ ...samplePods.plain, spec }, { hold: false }).spec).toEqual({
    ...base,
    containers: [app, besideApp],
  });
});

describe('of a pod with probes, hooks, a subPath and a token', () => {
  const {
    volumes,
    containers: [
      { env, envFrom, volumeMounts, resources: appResources, lifecycle },
    ],
  } = samplePods.restricted.spec;
  const kept = {
    env,
    envFrom,
    resources: appResources,
    securityContext: asApp,
  };
  const pod = {
    serviceAccountName: 'default',
    imagePullSecrets: [{ name: 'registry' }],
    securityContext: { fsGroup: 5678 },
  };
  const reading = {
    ...besideApp,
    securityContext: asApp,
    volumeMounts: [
      {
        name: 'config',
        mountPath: '/mnt/app/etc/web/web.json',
        subPath: 'web.json',
        readOnly: true,
      },
      { name: 'secrets', mountPath: '/mnt/app/etc/secrets', readOnly: true },
    ],
  };

  it('a held copy keeps the environment and the volumes, and has no token at all', () => {
    expect(
      copyOf(samplePods.restricted, { volumeAccess: true, processAccess: true })
        .spec,
    ).toEqual({
      ...heldSpec,
      ...pod,
      shareProcessNamespace: true,
      containers: [
        installer,
        {
          ...held,
          ...kept,
          args: [name, 'command', '/web'],
          resources: held.resources,
          volumeMounts: [...volumeMounts.slice(0, 2), ...held.volumeMounts],
        },
        { ...reading, args: besideHeld.args },
      ],
      volumes: [...volumes.slice(0, 2), holdVolume],
    });
  });

  it('a running copy gives the token to the app alone', () => {
    expect(
      copyOf(samplePods.restricted, { volumeAccess: true, hold: false }).spec,
    ).toEqual({
      ...base,
      ...pod,
      containers: [
        {
          ...app,
          ...kept,
          command: ['/web'],
          lifecycle: { postStart: lifecycle.postStart },
          volumeMounts,
        },
        reading,
      ],
      volumes,
    });
  });
});

it("reads a StatefulSet's claim on its node, runs no init step and takes no DNS name", () => {
  const matchFields = [
    { key: 'metadata.name', operator: 'In', values: ['node-1'] },
  ];
  expect(copyOf(samplePods.stateful, seeing).spec).toEqual({
    ...heldSpec,
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchFields }],
        },
      },
    },
    containers: [
      installer,
      {
        ...held,
        env: [{ name: 'POD', value: 'web-0' }],
        volumeMounts: [
          {
            name: 'data',
            mountPath: '/data',
            subPath: 'pods/web-0',
            readOnly: true,
          },
          { name: 'scratch', mountPath: '/scratch' },
          { name: 'vault', mountPath: '/vault', readOnly: true },
          ...held.volumeMounts,
        ],
      },
      besideHeld,
    ],
    volumes: [
      {
        name: 'data',
        persistentVolumeClaim: { claimName: 'data-web-0', readOnly: true },
      },
      { name: 'scratch', emptyDir: {} },
      {
        name: 'vault',
        csi: { driver: 'secrets-store.csi.k8s.io', readOnly: true },
      },
      holdVolume,
    ],
  });
});

it('runs the init steps of a running copy, which goes by its own name', () => {
  const { initContainers, containers } = copyOf(samplePods.stateful, {
    hold: false,
  }).spec;
  expect(initContainers).toEqual(samplePods.stateful.spec.initContainers);
  expect(containers[0].env).toEqual(samplePods.stateful.spec.containers[0].env);
});

it("leaves behind a node agent's privileges and all that it has of the node", () => {
  expect(copyOf(samplePods.nodeAgent, seeing).spec).toEqual(heldSpec);
  expect(copyOf(samplePods.nodeAgent, { hold: false }).spec).toEqual({
    ...base,
    containers: [
      {
        ...app,
        securityContext: { runAsUser: 0, capabilities: { add: ['CHOWN'] } },
      },
      besideApp,
    ],
  });
});

it("leaves out a mesh's containers, unless one is the target", () => {
  expect(copyOf(samplePods.meshed, { hold: false }).spec).toEqual({
    ...base,
    containers: [app, besideApp],
  });
  expect(
    copyOf(samplePods.meshed, seeing, { container: 'istio-proxy' }).spec
      .containers,
  ).toEqual([installer, { ...held, name: 'istio-proxy' }, besideHeld]);
});

it("keeps a sidecar's startup probe and hook, unless a mesh's proxy would have to answer them", () => {
  const handler = { httpGet: { path: '/app-health/db/startupz', port: 15020 } };
  const bare = { ...app, name: 'db', restartPolicy: 'Always' };
  const sidecar = {
    ...bare,
    startupProbe: handler,
    lifecycle: { postStart: handler },
  };
  const copied = ({ spec, ...pod }) =>
    copyOf(
      { ...pod, spec: { ...spec, initContainers: [sidecar] } },
      { hold: false },
    ).spec.initContainers;
  expect(copied(samplePods.plain)).toEqual([sidecar]);
  expect(copied(samplePods.meshed)).toEqual([bare]);
});

it("shows the app the original's labels and annotations", () => {
  const { metadata, spec } = copyOf(samplePods.downward, seeing);
  expect(spec.containers[1].env).toEqual([
    { name: 'APP', value: 'web' },
    { name: 'NOTE', value: 'costs $$(APP)' },
    ...samplePods.downward.spec.containers[0].env.slice(2),
  ]);
  const [, key] =
    spec.volumes[0].downwardAPI.items[0].fieldRef.fieldPath.split("'");
  expect(metadata.annotations[key]).toBe('app="web"\ntier="front"');
});

it('gives the shell the whole volume where a subPathExpr depends on a Secret', () => {
  expect(
    copyOf(samplePods.downward, { volumeAccess: true }).spec.containers[0]
      .volumeMounts,
  ).toEqual([
    { name: 'info', mountPath: '/mnt/app/info', readOnly: true },
    { name: 'shards', mountPath: '/mnt/volumes/shards', readOnly: true },
  ]);
});

it('keeps the kind of node, but no rule about other pods and no GPU', () => {
  const { nodeSelector, tolerations } = samplePods.placed.spec;
  const pod = {
    ...samplePods.placed,
    spec: {
      ...samplePods.placed.spec,
      runtimeClassName: 'gvisor',
      overhead: { cpu: '1' },
    },
  };
  expect(copyOf(pod, seeing).spec).toEqual({
    ...heldSpec,
    nodeSelector,
    tolerations,
    runtimeClassName: 'gvisor',
    containers: [
      installer,
      {
        ...held,
        resources: {
          ...held.resources,
          limits: { cpu: '2000m', memory: '1024Mi' },
        },
      },
      besideHeld,
    ],
  });
});

it('gives the shell storage of its own under an ephemeral-storage limit, and caps its log', () => {
  expect(copyOf(samplePods.smallDisk).spec.containers[0]).toEqual({
    ...shell,
    args: [...shell.args, '--log-cap=16777216'],
    resources: {
      requests: { ...resources.requests, 'ephemeral-storage': '16Mi' },
      limits: { ...resources.limits, 'ephemeral-storage': '64Mi' },
    },
  });
});

it.each([
  [{}, 'allow'],
  [{ volumeAccess: true }, 'allow'],
  [{ processAccess: true }, 'none'],
  [{ hold: false }, 'none'],
  [{ hold: false, processAccess: true, processControl: true }, 'allow'],
])(
  'with %j, the fallback for a node with no broker is %s',
  (terms, fallback) => {
    expect(
      copyOf(samplePods.restricted, terms).spec.containers.at(-1).args,
    ).toContain(`--fallback=${fallback}`);
  },
);

it("gives a held app the original's resources in its variables and files, also another container's", () => {
  const of = (resource, more) => ({ resourceFieldRef: { resource, ...more } });
  const spec = {
    containers: [
      {
        ...app,
        resources: { requests: { cpu: '250m' }, limits: { memory: '1Gi' } },
        env: [
          of('requests.cpu', { divisor: '0' }),
          of('requests.cpu', { divisor: '1m' }),
          of('limits.memory', { divisor: '1Mi' }),
          of('limits.memory', { containerName: 'other' }),
          of('limits.cpu'),
        ].map(valueFrom => ({ name: 'X', valueFrom })),
        volumeMounts: [{ name: 'info', mountPath: '/info' }],
      },
      { name: 'other', resources: { limits: { memory: '1k' } } },
    ],
    volumes: [
      {
        name: 'info',
        downwardAPI: {
          items: [
            { path: 'm', ...of('limits.memory', { containerName: 'app' }) },
          ],
        },
      },
    ],
  };
  const pod = { ...samplePods.plain, spec };
  expect(
    copyOf(pod, seeing).spec.containers[1].env.map(({ value }) => value),
  ).toEqual(['1', '250', '1024', '1000', undefined]);
  const copy = copyOf(pod, { volumeAccess: true });
  const [, key] =
    copy.spec.volumes[0].downwardAPI.items[0].fieldRef.fieldPath.split("'");
  expect(copy.metadata.annotations[key]).toBe(`${2 ** 30}`);
});

it('mounts whole what lies inside a claim in which the original never made a place for it', () => {
  const spec = {
    containers: [
      {
        ...app,
        volumeMounts: [
          { name: 'data', mountPath: '/data' },
          { name: 'config', mountPath: '/data/config' },
        ],
      },
    ],
    volumes: [
      { name: 'data', persistentVolumeClaim: { claimName: 'data' } },
      { name: 'config', configMap: { name: 'web' } },
    ],
  };
  const pathsWith = status =>
    copyOf(
      { spec, status: { containerStatuses: [{ name: 'app', ...status }] } },
      { volumeAccess: true },
    ).spec.containers[0].volumeMounts.map(({ mountPath }) => mountPath);
  expect(pathsWith({})).toEqual(['/mnt/app/data', '/mnt/volumes/config']);
  expect(pathsWith({ containerID: 'containerd://1' })).toEqual([
    '/mnt/app/data',
    '/mnt/app/data/config',
  ]);
});

it("runs a held app as the shell's user, and with process control leaves its root as writable as it was", () => {
  const contextsOf = (pod, terms) =>
    copyOf(pod, { ...seeing, ...terms })
      .spec.containers.slice(1)
      .map(({ securityContext }) => securityContext);
  expect(contextsOf(samplePods.plain, { runAs: '1234:5678' })).toEqual([
    asApp,
    asApp,
  ]);
  expect(contextsOf(samplePods.plain, { processControl: true })).toEqual([
    { ...locked, readOnlyRootFilesystem: false },
    locked,
  ]);
  expect(contextsOf(samplePods.restricted, { processControl: true })).toEqual([
    asApp,
    asApp,
  ]);
});
