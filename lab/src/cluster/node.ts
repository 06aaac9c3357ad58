import { mkdirSync, writeFileSync } from 'node:fs';
import { nodeAddress, podSubnet } from '../addresses.ts';
import { inDebian } from '../install/toolEnvironment.ts';
import { inRun } from '../paths.ts';
import { answers, listens } from '../process/probes.ts';
import type { ServiceSpec } from '../process/Service.ts';
import { adminKubeconfig, CONTAINERD_SOCKET } from '../sandbox/inside.ts';
import { BRIDGE } from '../sandbox/network.ts';
import { flags } from './controlPlane.ts';
import { CLUSTER_DOMAIN } from './dns.ts';
import { PAUSE_IMAGE } from './imageNames.ts';
import { pki } from './pki.ts';

const POD_NETWORK = {
  cniVersion: '0.4.0',
  name: 'lab',
  plugins: [
    {
      type: 'bridge',
      bridge: BRIDGE,
      isGateway: true,
      ipam: { type: 'host-local', subnet: podSubnet, gateway: nodeAddress },
    },
  ],
};

export function containerd(): ServiceSpec {
  const quoted = JSON.stringify;
  const config = inRun('containerd.toml');
  mkdirSync(inRun('cni'), { recursive: true });
  writeFileSync(inRun('cni/lab.conflist'), JSON.stringify(POD_NETWORK));
  writeFileSync(
    config,
    `version = 2
# This plugin would make /opt/containerd on the host.
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
address = ${quoted(CONTAINERD_SOCKET)}
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = ${quoted(PAUSE_IMAGE)}
# Root in a container or a sandbox may lack CAP_SYS_RESOURCE.
restrict_oom_score_adj = true
# A profile would be loaded into the host's kernel.
disable_apparmor = true
disable_hugetlb_controller = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = ${quoted(inDebian('usr/lib/cni'))}
conf_dir = ${quoted(inRun('cni'))}
`,
  );
  return {
    command: ['containerd', '--config', config],
    probe: () => listens({ path: CONTAINERD_SOCKET }),
  };
}

export function kubelet(): ServiceSpec {
  const config = inRun('kubelet.json');
  writeFileSync(
    config,
    JSON.stringify({
      apiVersion: 'kubelet.config.k8s.io/v1beta1',
      kind: 'KubeletConfiguration',
      containerRuntimeEndpoint: `unix://${CONTAINERD_SOCKET}`,
      authentication: { x509: { clientCAFile: pki('ca.crt') } },
      cgroupDriver: 'cgroupfs',
      clusterDNS: [nodeAddress],
      clusterDomain: CLUSTER_DOMAIN,
      enforceNodeAllocatable: [],
      failSwapOn: false,
      oomScoreAdj: 0,
      resolvConf: '',
      makeIPTablesUtilChains: false,
      volumePluginDir: inRun('volume-plugins'),
      maxPods: 240,
      // An imported image cannot be pulled again, so none may be collected.
      imageGCHighThresholdPercent: 100,
      evictionHard: { 'nodefs.available': '0%', 'imagefs.available': '0%' },
    }),
  );
  return {
    command: [
      'kubelet',
      ...flags({ config, kubeconfig: adminKubeconfig, 'node-ip': nodeAddress }),
    ],
    probe: () => answers('http://127.0.0.1:10248/healthz'),
  };
}
