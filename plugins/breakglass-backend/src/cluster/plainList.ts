// The client library rebuilds each object field by field, which takes longer than parsing it.
import {
  ApiException,
  HttpMethod,
  IsomorphicFetchHttpLibrary,
  RequestContext,
} from '@kubernetes/client-node';
import type { Connection } from './credentials';

/** As it is on the wire: a time in an item is still a string. */
export interface PlainList<T> {
  items: T[];
  metadata?: { continue?: string; remainingItemCount?: number };
}

/** Reads one page. It fails as the library's own calls do. */
export async function readPlainList<T>(
  connection: Connection,
  path: string,
  query: Record<string, string | number | undefined>,
): Promise<PlainList<T>> {
  const { server } = connection.getCurrentCluster()!;
  const request = new RequestContext(server + path, HttpMethod.GET);
  request.setHeaderParam('Accept', 'application/json');
  for (const [name, value] of Object.entries(query))
    if (value !== undefined) request.setQueryParam(name, `${value}`);
  await connection.applySecurityAuthentication(request);

  const { httpStatusCode, headers, body } =
    await new IsomorphicFetchHttpLibrary().send(request).toPromise();
  const text = await body.text();
  if (httpStatusCode !== 200)
    throw new ApiException(httpStatusCode, 'The list failed', text, headers);
  return JSON.parse(text);
}
