// Reading the backend's answers, other than plain JSON.
import { z } from 'zod';
import { BreakglassError, errorStatus, type ErrorCode } from '../errors';

/** A run of a file's bytes, as the portal sent it. */
export interface FileRange {
  content: Uint8Array;
  /** The whole file's length, where the browser is allowed to read that header. */
  fileBytes?: number;
}

const errorBodySchema = z.object({
  error: z.object({ message: z.string(), code: z.unknown().optional() }),
});

/** A proxy's error page has no such body, and Backstage's own errors have no code. */
export async function errorOf(
  response: Response,
  rewordMalformed = (message: string) => message,
): Promise<BreakglassError> {
  const { data } = errorBodySchema.safeParse(
    await response.json().catch(() => undefined),
  );
  const code = Object.keys(errorStatus).find(
    (known): known is ErrorCode => known === data?.error.code,
  );
  const message =
    data?.error.message ??
    `The portal answered with status ${response.status}.`;
  return new BreakglassError(
    code ??
      (response.status === 401 ? 'unauthenticated' : 'portal-unavailable'),
    code === 'malformed' ? rewordMalformed(message) : message,
  );
}

export function brokeOff(): never {
  throw new BreakglassError(
    'portal-unavailable',
    "The portal's answer broke off. Try again.",
  );
}

/** Safari cannot iterate over a body itself. */
export async function* chunksOf({ body }: Response): AsyncIterable<Uint8Array> {
  if (!body) return;
  const reader = body.getReader();
  const read = () => reader.read().catch(brokeOff);
  for (let next = await read(); !next.done; next = await read())
    yield next.value;
}

export async function rangeOf(response: Response): Promise<FileRange> {
  if (response.status !== 206) {
    await response.body?.cancel();
    throw new BreakglassError(
      'portal-unavailable',
      'The whole file was sent in place of a part. Ask an admin to let the Range header through any proxy, or download the recording.',
    );
  }
  const length = /\/(\d+)$/.exec(response.headers.get('Content-Range') ?? '');
  return {
    content: new Uint8Array(await response.arrayBuffer().catch(brokeOff)),
    fileBytes: length ? Number(length[1]) : undefined,
  };
}
