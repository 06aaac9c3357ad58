// The client library's own Attach and PortForward have no backpressure, no ping and no word of why they closed.
import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { WebSocket, type ClientOptions } from 'ws';

/** A pod on its API server, and the credential for it. */
export interface PodAddress {
  url: string;
  options: ClientOptions;
  proxyUrl?: string;
}

/** The API server's answer in place of an upgrade. */
export class UpgradeRefused extends Error {
  constructor(
    readonly status: number | undefined,
    body = '',
  ) {
    super(body);
  }
}

/** `pipeOf` is called before any message can have come. */
export function openPodSocket(
  { url, options }: PodAddress,
  subresource: string,
  protocol: string,
  pipeOf: (socket: WebSocket) => Duplex,
): Promise<Duplex> {
  const socket = new WebSocket(`${url}/${subresource}`, protocol, options);
  return new Promise((resolve, reject) => {
    socket.on('error', reject);
    socket.on('open', () => resolve(pipeOf(socket)));
    socket.on(
      'unexpected-response',
      async (_request, response: IncomingMessage) => {
        const body = await text(response).catch(() => response.statusMessage);
        reject(new UpgradeRefused(response.statusCode, body));
        socket.terminate();
      },
    );
  });
}
