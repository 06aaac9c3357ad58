import { createHash, randomUUID } from 'node:crypto';
import { HttpService, type Answer, type Call } from './Service';

const failure = (status: number, code: string): Answer => ({
  status,
  body: `<Error><Code>${code}</Code><Message>${code}</Message></Error>`,
});
const checksumOf = (body: Buffer) =>
  createHash('sha256').update(body).digest('base64');

/** S3, with buckets that are versioned and locked. It takes any key. */
export class FakeStore extends HttpService {
  private readonly versions = new Map<string, { path: string; body: Buffer }>();

  /** The names of a session's files, once for each version. */
  filesOf(sessionId: string): string[] {
    return [...this.versions.values()]
      .filter(({ path }) => path.includes(sessionId))
      .map(({ path }) => path.split('/').at(-1));
  }

  protected answer({ method, url, headers, body }: Call): Answer {
    const path = url.pathname;
    if (method === 'PUT') {
      if (headers['x-amz-checksum-sha256'] !== checksumOf(body))
        return failure(400, 'BadDigest');
      const versionId = randomUUID();
      this.versions.set(versionId, { path, body });
      return { headers: { 'x-amz-version-id': versionId } };
    }
    if (method !== 'GET' && method !== 'HEAD')
      return failure(403, 'AccessDenied');

    const stored = this.versions.get(url.searchParams.get('versionId'));
    if (stored?.path !== path) return failure(404, 'NoSuchVersion');
    if (url.searchParams.has('retention'))
      return {
        body: '<Retention><Mode>GOVERNANCE</Mode><RetainUntilDate>2100-01-01T00:00:00Z</RetainUntilDate></Retention>',
      };
    if (headers.range) {
      const [first, last] = headers.range.match(/\d+/g).map(Number);
      return { status: 206, body: stored.body.subarray(first, last + 1) };
    }
    return {
      headers: {
        'content-length': stored.body.length,
        'x-amz-checksum-sha256': checksumOf(stored.body),
      },
      body: stored.body,
    };
  }
}
