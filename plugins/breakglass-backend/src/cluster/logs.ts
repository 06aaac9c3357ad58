// The client library either holds a whole log in memory, or drops the cluster's words from a refusal.
import type { KubeConfig } from '@kubernetes/client-node';
import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { ClusterError } from './ClusterError';
import { requestTimeoutMs } from './credentials';

export const logAction = "read the container's log";

export interface LogRequest {
  namespace: string;
  pod: string;
  container: string;
  previous?: boolean;
  /** Only the last so many are kept. */
  bytes: number;
}

export interface LogTail {
  content: Buffer;
  /** There was more before it. */
  isCut: boolean;
}

export async function readLog(
  cluster: string,
  kubeConfig: KubeConfig,
  { namespace, pod, container, previous = false, bytes }: LogRequest,
): Promise<LogTail> {
  const options: RequestOptions = {
    signal: AbortSignal.timeout(3 * requestTimeoutMs),
  };
  await kubeConfig.applyToHTTPSOptions(options);
  const { server } = kubeConfig.getCurrentCluster()!;
  const query = new URLSearchParams({
    container,
    previous: `${previous}`,
    // Kubernetes counts bytes only from a log's start.
    tailLines: `${bytes + 1}`,
  });
  const request = (server.startsWith('https:') ? https : http).get(
    `${server}/api/v1/namespaces/${namespace}/pods/${pod}/log?${query}`,
    options,
  );
  // A later error also ends the response, which reports it.
  request.on('error', () => {});
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  if (response.statusCode !== 200)
    throw ClusterError.answered(
      cluster,
      logAction,
      response.statusCode,
      await text(response),
    );
  return tailOf(response, bytes);
}

/** It starts with a whole line, unless the last line alone is too long. */
export async function tailOf(
  source: AsyncIterable<Buffer>,
  bytes: number,
): Promise<LogTail> {
  let chunks: Buffer[] = [];
  let size = 0;
  // With the byte before it, which says whether it starts a line.
  const last = () => Buffer.concat(chunks).subarray(-(bytes + 1));
  for await (const chunk of source) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > 2 * bytes) [chunks, size] = [[last()], bytes + 1];
  }
  const content = last();
  if (content.length <= bytes) return { content, isCut: false };
  const lineStart = content.subarray(0, -1).indexOf('\n') + 1;
  return { content: content.subarray(lineStart || 1), isCut: true };
}
