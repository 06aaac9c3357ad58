// The client library's own Attach and PortForward have no backpressure, no ping and no word of why they closed.
import type { KubeConfig } from '@kubernetes/client-node';
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { WebSocket, type ClientOptions } from 'ws';
import { ClusterError } from './ClusterError';
import { requestTimeoutMs } from './credentials';

export interface PodPlace {
  cluster: string;
  kubeConfig: KubeConfig;
  pod: { namespace: string; name: string };
}

interface PodSocket {
  /** With its query. */
  subresource: string;
  protocol: string;
  /** It completes "refused to". */
  action: string;
  /** Called before any message can have come. */
  pipeOf(socket: WebSocket): Duplex;
}

export async function openPodSocket(
  { cluster, kubeConfig, pod }: PodPlace,
  { subresource, protocol, action, pipeOf }: PodSocket,
): Promise<Duplex> {
  const options: ClientOptions = {
    handshakeTimeout: requestTimeoutMs,
    perMessageDeflate: false,
  };
  await kubeConfig.applyToHTTPSOptions(options);
  const { server } = kubeConfig.getCurrentCluster()!;
  const socket = new WebSocket(
    `${server}/api/v1/namespaces/${pod.namespace}/pods/${pod.name}/${subresource}`,
    protocol,
    options,
  );

  return new Promise((resolve, reject) => {
    socket.on('error', error =>
      reject(ClusterError.from(cluster, action, error)),
    );
    socket.on('open', () => resolve(pipeOf(socket)));
    socket.on(
      'unexpected-response',
      async (_request, response: IncomingMessage) => {
        const body = await text(response).catch(() => response.statusMessage);
        reject(
          ClusterError.answered(cluster, action, response.statusCode, body),
        );
        socket.terminate();
      },
    );
  });
}
