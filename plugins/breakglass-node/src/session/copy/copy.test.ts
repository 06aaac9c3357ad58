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
  command: ['/.breakglass/breakglass-supervisor', 'sleep'],
  securityContext: locked,
  volumeMounts: [{ ...holdMount, readOnly: true }],
};
const base = {
  restartPolicy: 'Never',
  activeDeadlineSeconds: 1800,
  terminationGracePeriodSeconds: 1,
  automountServiceAccountToken: false,
  shareProcessNamespace: false,
};
const heldSpec = {
  ...base,
  initContainers: [
    {
      name: 'breakglass-hold',
      image,
      imagePullPolicy: 'IfNotPresent',
      command: [
        '/usr/local/bin/breakglass-supervisor',
        'install',
        '/.breakglass',
      ],
      resources,
      securityContext: locked,
      volumeMounts: [holdMount],
    },
  ],
  containers: [held, shell],
  volumes: [holdVolume],
};

it("holds the app asleep, under none of the original's labels", () => {
  expect(copyOf(samplePods.plain)).toEqual({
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
        'linkerd.io/inject': 'disabled',
        'openservicemesh.io/sidecar-injection': 'disabled',
        'consul.hashicorp.com/connect-inject': 'false',
        'appmesh.k8s.aws/sidecarInjectorWebhook': 'disabled',
        'dynatrace.com/inject': 'false',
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
  expect(copyOf({ ...samplePods.plain, spec }).spec).toEqual(heldSpec);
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
        {
          ...held,
          ...kept,
          volumeMounts: [...volumeMounts.slice(0, 2), ...held.volumeMounts],
        },
        reading,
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
  expect(copyOf(samplePods.stateful).spec).toEqual({
    ...heldSpec,
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchFields }],
        },
      },
    },
    containers: [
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
      { ...held, name: 'proxy' },
      shell,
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
  expect(copyOf(samplePods.nodeAgent).spec).toEqual(heldSpec);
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
    copyOf(samplePods.meshed, {}, { container: 'istio-proxy' }).spec.containers,
  ).toEqual([held, { ...held, name: 'istio-proxy' }, shell]);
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
  const { metadata, spec } = copyOf(samplePods.downward, {
    volumeAccess: true,
  });
  expect(spec.containers[0].env).toEqual([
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
    copyOf(samplePods.downward, { volumeAccess: true }).spec.containers[1]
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
  expect(copyOf(pod).spec).toEqual({
    ...heldSpec,
    nodeSelector,
    tolerations,
    runtimeClassName: 'gvisor',
    containers: [{ ...held, resources: { limits: { cpu: '2' } } }, shell],
  });
});

it('gives the shell storage of its own under an ephemeral-storage limit, and caps its log', () => {
  expect(copyOf(samplePods.smallDisk).spec.containers[1]).toEqual({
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

it('sizes the shell to fit a LimitRange', () => {
  const limits = [
    {
      type: 'Container',
      min: { memory: '512Mi' },
      max: { cpu: '200m' },
      maxLimitRequestRatio: { cpu: '3' },
    },
  ];
  expect(
    copyOf(samplePods.plain, {}, { limitRanges: [{ spec: { limits } }] }).spec
      .containers[1].resources,
  ).toEqual({
    requests: { cpu: '67m', memory: '512Mi' },
    limits: { cpu: '200m', memory: '512Mi' },
  });
});

it("adds the shell's share to a budget for the whole pod", () => {
  const spec = {
    ...samplePods.plain.spec,
    resources: { limits: { cpu: '1', memory: '1Gi' } },
  };
  expect(copyOf({ ...samplePods.plain, spec }).spec.resources).toEqual({
    limits: { cpu: '1500m', memory: '1536Mi' },
  });
});
