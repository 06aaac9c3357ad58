import { samplePods } from '../../testing';
import {
  app,
  asApp,
  base,
  besideApp,
  besideHeld,
  copyOf,
  held,
  heldSpec,
  holdVolume,
  installer,
  name,
  resources,
  seeing,
  sessionId,
  shell,
} from './__testUtils__/expected';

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
