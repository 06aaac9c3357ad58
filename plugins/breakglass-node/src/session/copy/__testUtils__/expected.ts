// The parts of a copy of the sample pods, for tests that compare whole objects.
import { buildCopy, buildEphemeralContainer } from '../../../internal';
import { launchOf, samplePods } from '../../../testing';

const { image } = launchOf();
export const { sessionId } = launchOf();
export const name = `breakglass-${sessionId}`;
export const copyOf = (pod, terms = {}, more = {}) =>
  buildCopy(pod, launchOf(terms, more));

export const resources = {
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
export const shell = shellWith('allow');
/** It shares the network and /dev/shm with an app that runs, or can see the app's processes. */
export const besideApp = shellWith('none');
export const locked = shell.securityContext;
export const asApp = { ...locked, runAsUser: 1234, runAsGroup: 5678 };
const holdMount = { name: 'breakglass-hold', mountPath: '/.breakglass' };
export const holdVolume = { name: 'breakglass-hold', emptyDir: {} };
export const app = { name: 'app', image: 'registry.example/app:1' };
export const held = {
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
export const besideHeld = {
  ...besideApp,
  args: [...besideApp.args, `--app=held:${name}`],
};
const supervisor = '/usr/local/bin/breakglass-supervisor';
export const installer = {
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
export const seeing = { processAccess: true };
export const base = {
  restartPolicy: 'Never',
  activeDeadlineSeconds: 1800,
  terminationGracePeriodSeconds: 1,
  automountServiceAccountToken: false,
  shareProcessNamespace: false,
};
export const heldSpec = {
  ...base,
  shareProcessNamespace: true,
  containers: [installer, held, besideHeld],
  volumes: [holdVolume],
};
