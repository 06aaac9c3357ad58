import { ports } from './addresses.ts';
import {
  apiServer,
  controllerManager,
  etcd,
  labControlPlane,
  scheduler,
} from './cluster/controlPlane.ts';
import { coreDns } from './cluster/dns.ts';
import { containerd, kubelet } from './cluster/node.ts';
import { shopDatabaseServer } from './demo/database.ts';
import { demoServers } from './demo/service.ts';
import { TUNNEL_SOCKET } from './otherCluster/tunnel.ts';
import { backend, labPortal } from './portal/backend.ts';
import { replicate } from './portal/replicas.ts';
import { postgres } from './postgres.ts';
import { Service } from './process/Service.ts';
import {
  logDatabase,
  rekor,
  trillianServer,
  trillianSigner,
} from './rekor/services.ts';
import { doorway } from './sandbox/doorway.ts';
import { backendNames, readState } from './sandbox/state.ts';
import { minio } from './store.ts';

export function labServices(): Service[] {
  return [
    new Service('etcd', () => etcd(labControlPlane)),
    new Service('apiserver', () => apiServer(labControlPlane)),
    new Service('controller-manager', () => controllerManager(labControlPlane)),
    new Service('scheduler', () => scheduler(labControlPlane)),
    new Service('containerd', containerd),
    new Service('kubelet', kubelet),
    new Service('coredns', coreDns),
    new Service('shop-database', shopDatabaseServer),
    new Service('tunnel-doorway', () => doorway(ports.tunnel, TUNNEL_SOCKET)),
    new Service('minio', minio),
    new Service('postgres', postgres),
    new Service('rekor-db', logDatabase),
    new Service('trillian-server', trillianServer),
    new Service('trillian-signer', trillianSigner),
    new Service('rekor', rekor),
    new Service('provider', demoServers),
    ...portalServices(),
  ];
}

function portalServices(): Service[] {
  const names = backendNames(readState());
  if (names.length === 1)
    return [new Service(names[0], () => backend(labPortal()))];
  const { proxy, backends } = replicate(labPortal(), 'proxy', names);
  return [proxy, ...backends];
}
