import { buildEphemeralContainer, debugName } from '../internal';
import { launchOf, samplePods } from '../testing';

const live = (terms = {}) => launchOf({ mode: 'live', ...terms });
const { sessionId, image } = live();
const MiB = 2 ** 20;
const argsWith = ({ network = 'none', memory = 256 * MiB } = {}) => [
  `--key=${'f'.repeat(64)}`,
  '--ends-at=1800000900',
  '--limit=1800001800',
  '--disconnect=120',
  `--network=${network}`,
  '--destinations=',
  '--process-control=false',
  '--downloads=false',
  '--forwarding=false',
  '--fallback=none',
  `--memory=${memory}`,
  `--scratch=${memory / 4}`,
  '--processes=128',
  '--connections=64',
  `--download-bytes=${8 * 1024 * MiB}`,
  '--download-files=100',
  '--activity-cap=100000',
  '--event-size=8192',
];
const shell = {
  name: `breakglass-${sessionId}`,
  image,
  imagePullPolicy: 'IfNotPresent',
  command: ['/usr/local/bin/breakglass-supervisor', 'serve'],
  args: argsWith(),
  stdin: true,
  stdinOnce: false,
  tty: false,
  terminationMessagePath: '/root/termination-log',
  securityContext: {
    runAsNonRoot: true,
    runAsUser: 65532,
    runAsGroup: 65532,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
    capabilities: { drop: ['ALL'] },
    seccompProfile: { type: 'RuntimeDefault' },
  },
};

it('by default gives the shell nothing of the app', () => {
  expect(buildEphemeralContainer(samplePods.restricted, live())).toEqual({
    ...shell,
    args: argsWith({ memory: 128 * MiB }),
  });
});

it('with access, runs as the app and mounts all but the token, a subPath volume whole', () => {
  expect(
    buildEphemeralContainer(
      samplePods.restricted,
      live({ processAccess: true, volumeAccess: true, network: 'pod' }),
    ),
  ).toEqual({
    ...shell,
    args: [...argsWith({ network: 'allow', memory: 128 * MiB }), '--app=pid:1'],
    targetContainerName: 'app',
    securityContext: {
      ...shell.securityContext,
      runAsUser: 1234,
      runAsGroup: 5678,
    },
    volumeMounts: [
      { name: 'config', mountPath: '/mnt/volumes/config', readOnly: true },
      { name: 'secrets', mountPath: '/mnt/app/etc/secrets', readOnly: true },
    ],
  });
});

it('hands the supervisor its destinations and process control, and no fallback', () => {
  const { args } = buildEphemeralContainer(
    samplePods.restricted,
    live({
      processAccess: true,
      processControl: true,
      destinations: ['db:5432', '[fd00::1]:443'],
    }),
  );
  expect(args).toEqual(
    expect.arrayContaining([
      '--destinations=db:5432,[fd00::1]:443',
      '--process-control=true',
      '--fallback=none',
    ]),
  );
});

it.each([
  ['two limits', ['384Mi', '128Mi'], undefined, 64],
  ['a limit that is not whole', ['1G'], undefined, 119],
  ['a tiny limit', ['32Mi'], undefined, 16],
  ['a huge limit', ['64Gi'], undefined, 256],
  ['a container with no limit', ['256Mi', undefined], undefined, 256],
  ['a limit for the whole pod', ['256Mi', undefined], '512Mi', 64],
])('bounds its memory in a pod with %s', (_, each, whole, mebibytes) => {
  const pod = structuredClone(samplePods.plain);
  const [app] = pod.spec.containers;
  pod.spec.resources = { limits: { memory: whole } };
  pod.spec.containers = each.map((memory, index) => ({
    ...app,
    name: index ? 'other' : app.name,
    resources: { limits: { memory } },
  }));
  expect(buildEphemeralContainer(pod, live()).args).toContain(
    `--memory=${mebibytes * MiB}`,
  );
});

it("takes neither a root app's user nor its host paths", () => {
  expect(
    buildEphemeralContainer(samplePods.nodeAgent, live({ volumeAccess: true })),
  ).toEqual(shell);
});

it('takes the user from the status where only the image sets it', () => {
  const pod = structuredClone(samplePods.plain);
  pod.status.containerStatuses[0].user = { linux: { uid: 101, gid: 0 } };
  expect(
    buildEphemeralContainer(pod, live({ volumeAccess: true })).securityContext,
  ).toEqual({ ...shell.securityContext, runAsUser: 101 });
});

describe('in a pod with an ephemeral-storage limit', () => {
  const after = sessions => {
    const earlier = Array.from({ length: sessions }, (_, index) => ({
      name: debugName(sessionId.replace('0', `${index + 1}`)),
    }));
    const spec = {
      ...samplePods.smallDisk.spec,
      ephemeralContainers: [...earlier, { name: shell.name }],
    };
    return buildEphemeralContainer({ ...samplePods.smallDisk, spec }, live());
  };

  it.each([
    [0, 5242880],
    [1, 2621440],
    [5, 163840],
  ])('after %i sessions caps the log at %i bytes', (sessions, cap) => {
    expect(after(sessions)).toEqual({
      ...shell,
      args: [...shell.args, `--log-cap=${cap}`],
    });
  });

  it('refuses when too little is left', () => {
    expect(() => after(6)).toThrow('could get the pod evicted');
  });
});
