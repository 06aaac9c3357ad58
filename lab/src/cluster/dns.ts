import { writeFileSync } from 'node:fs';
import { nodeAddress } from '../addresses.ts';
import { inRun } from '../paths.ts';
import { listens } from '../process/probes.ts';
import type { ServiceSpec } from '../process/Service.ts';
import { adminKubeconfig } from '../sandbox/inside.ts';

export const CLUSTER_DOMAIN = 'cluster.local';

/** It forwards nothing, and logs each query, so that a test can see what left a pod. */
export function coreDns(): ServiceSpec {
  const config = inRun('Corefile');
  const server = (zone: string, plugin: string) =>
    `${zone} {\nbind ${nodeAddress}\nlog\n${plugin}\n}\n`;
  writeFileSync(
    config,
    server(CLUSTER_DOMAIN, `kubernetes {\nkubeconfig ${adminKubeconfig}\n}`) +
      server('.', 'template ANY ANY {\nrcode NXDOMAIN\n}'),
  );
  return {
    command: ['coredns', '-conf', config],
    probe: () => listens({ host: nodeAddress, port: 53 }),
  };
}
