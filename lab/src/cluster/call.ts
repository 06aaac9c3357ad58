import { once } from 'node:events';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { apiServerUrl } from '../addresses.ts';
import { LabError } from '../LabError.ts';
import { adminCredentials } from './pki.ts';

let agent: Agent | undefined;

/** A call as cluster admin, from inside the lab. For what is done often, since a start of kubectl costs more than the answer. */
export async function callCluster<T>(
  method: 'GET' | 'POST' | 'DELETE',
  path: string,
  body?: object,
): Promise<T> {
  agent ??= new Agent({ ...adminCredentials(), keepAlive: true });
  const call = request(`${apiServerUrl}${path}`, {
    method,
    agent,
    headers: { 'content-type': 'application/json' },
    signal: AbortSignal.timeout(60_000),
  });
  const [response] = await once(call.end(JSON.stringify(body)), 'response');
  const answer = await text(response);
  if (response.statusCode >= 300)
    throw new LabError(
      `${method} ${path} answered ${response.statusCode}: ${answer}`,
    );
  return JSON.parse(answer);
}

export const readFromCluster = <T>(path: string) => callCluster<T>('GET', path);
