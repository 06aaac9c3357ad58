import { localUrl, ports, postgresUrl, rekorUrl } from '../addresses.ts';
import { toolEnvironment } from '../install/toolEnvironment.ts';
import { inRun } from '../paths.ts';
import { run, type RunOptions } from '../process/run.ts';
import { throughLab } from './control.ts';
import { type LabState, requireLab } from './state.ts';

export const STORE_ROOT_USER = 'lab-root';
export const STORE_USER = 'breakglass';
export const CONTAINERD_SOCKET = '/run/containerd/containerd.sock';
export const adminKubeconfig = inRun('admin.kubeconfig');
/** Break-glass's own way into a cluster that is not the lab's. No admin's credential for that enters the lab. */
export const tunnelKubeconfig = inRun('tunnel.kubeconfig');

/** Without the host's proxy, which cannot be reached from inside, or settings meant for its own Backstage. */
export function isolatedEnvironment(): NodeJS.ProcessEnv {
  const foreign = /^(https?_proxy|all_proxy|APP_CONFIG_.*|NOTIFY_SOCKET)$/i;
  return {
    // Kubernetes, MinIO and kubectl collect less garbage. Tests run short of CPU before memory.
    GOGC: '300',
    ...Object.fromEntries(
      Object.entries(toolEnvironment()).filter(([name]) => !foreign.test(name)),
    ),
  };
}

export function storeKey({ secrets }: LabState) {
  return {
    TOWER_BREAKGLASS_MINIO_ACCESS_KEY: STORE_USER,
    TOWER_BREAKGLASS_MINIO_SECRET_KEY: secrets.storeKey,
  };
}

export function anchorSettings({ secrets, otherRekor }: LabState) {
  return {
    TOWER_BREAKGLASS_ANCHOR_KEY: secrets.anchorKey,
    LAB_REKOR_URL: rekorUrl(otherRekor),
  };
}

/** What a command gets from `lab/in`. */
export function insideEnvironment(): NodeJS.ProcessEnv {
  const lab = requireLab();
  return {
    ...isolatedEnvironment(),
    ...storeKey(lab),
    ...anchorSettings(lab),
    KUBECONFIG: lab.otherCluster ? tunnelKubeconfig : adminKubeconfig,
    KUBECACHEDIR: inRun('kubectl-cache'),
    CONTAINERD_ADDRESS: throughLab(CONTAINERD_SOCKET),
    CONTAINERD_NAMESPACE: 'k8s.io',
    MC_CONFIG_DIR: inRun('mc'),
    MC_HOST_lab: `http://${STORE_ROOT_USER}:${lab.secrets.storeRoot}@127.0.0.1:${ports.minio}`,
    BACKSTAGE_TEST_DATABASE_POSTGRES17_CONNECTION_STRING: postgresUrl,
    BACKSTAGE_TEST_DISABLE_DOCKER: '1',
    LAB_PORTAL_URL: localUrl(lab.portalPort),
    LAB_CLUSTER_CA_FILE: inRun('pki', 'ca.crt'),
    LAB_CLUSTER_TOKEN_FILE: inRun('breakglass.token'),
    LAB_DEBUG_IMAGE: lab.debugImage ?? '',
  };
}

/** Only the network is entered, so that the command sees the host's files and processes. */
export function inside(command: string[]): string[] {
  return [
    'nsenter',
    '--net',
    '--target',
    String(requireLab().pid),
    '--',
    ...command,
  ];
}

export function runInside(
  command: string[],
  options: RunOptions = {},
): Promise<string> {
  return run(inside(command), {
    name: command[0],
    env: insideEnvironment(),
    ...options,
  });
}
