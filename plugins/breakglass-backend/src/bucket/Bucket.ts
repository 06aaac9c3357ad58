import {
  GetObjectCommand,
  GetObjectRetentionCommand,
  HeadObjectCommand,
  PutObjectCommand,
  S3Client,
  type S3ClientConfig,
} from '@aws-sdk/client-s3';
import {
  BreakglassError,
  type RecordingStatus,
} from '@tower/plugin-breakglass-common/internal';
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { seconds } from '../clock';
import type { Settings } from '../settings';
import { lockAfter, whyFailed, whyNotReadBack } from './failures';

export interface ObjectName {
  bucket: string;
  key: string;
}

/** A later Put or a delete marker hides an object, so it is always read by its version. */
export interface StoredObject {
  versionId: string;
  sha256: string;
  bytes: number;
}

export interface ObjectLock {
  status: RecordingStatus['lock'];
  until?: number;
}

export interface ByteRange {
  start: number;
  /** Inclusive. */
  end: number;
}

/** Gives the same bytes each time that it is called. */
export type Content = () => AsyncIterable<Buffer> | Iterable<Buffer>;

/** The object store. It needs only PutObject, GetObject and GetObjectVersion, and GetObjectRetention to confirm a lock. */
export class Bucket {
  readonly name: string;
  private readonly s3: S3Client;
  /** With connections of its own, so that no number of downloads can keep a session from being recorded. */
  private readonly reader: S3Client;

  constructor(
    {
      endpoint,
      bucket,
      region,
      credentials,
    }: NonNullable<Settings['recordings']>,
    private readonly stallMs = 30 * seconds,
  ) {
    this.name = bucket;
    const settings = (): S3ClientConfig => ({
      endpoint,
      region,
      credentials,
      forcePathStyle: endpoint !== undefined,
      // The SDK's own streamed checksums fail on large chunks; ours is computed beforehand.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: {
        connectionTimeout: 3 * seconds,
        socketTimeout: 30 * seconds,
      },
    });
    this.s3 = new S3Client(settings());
    this.reader = new S3Client(settings());
  }

  /** Stores a small object, retrying briefly. */
  async putNow(
    name: ObjectName,
    contentType: string,
    body: Buffer,
  ): Promise<StoredObject> {
    return this.store(
      name,
      contentType,
      await digest([body]),
      body,
      AbortSignal.timeout(10 * seconds),
    );
  }

  /** Reads `content` once for its checksums and once to send it, so that memory stays flat. */
  async putStream(
    name: ObjectName,
    contentType: string,
    content: Content,
    beforeSending: () => Promise<void>,
  ): Promise<StoredObject> {
    const sums = await digest(content());
    await beforeSending();
    const body = Readable.from(content(), { objectMode: false });
    // The SDK does not listen for its body's errors.
    const broken = new AbortController();
    body.on('error', error => broken.abort(error));
    try {
      return await this.store(name, contentType, sums, body, broken.signal);
    } finally {
      body.destroy();
    }
  }

  async lockOf(
    { bucket, key }: ObjectName,
    { versionId }: StoredObject,
  ): Promise<ObjectLock> {
    try {
      const { Retention } = await this.s3.send(
        new GetObjectRetentionCommand({
          Bucket: bucket,
          Key: key,
          VersionId: versionId,
        }),
        { abortSignal: AbortSignal.timeout(10 * seconds) },
      );
      const until = Retention?.Mode && Retention.RetainUntilDate?.getTime();
      return until ? { status: 'confirmed', until } : { status: 'none' };
    } catch (error) {
      const status = lockAfter(error);
      if (status) return { status };
      throw new BreakglassError(
        'store-unavailable',
        `The recording store did not say whether ${bucket}/${key} is locked: ${whyFailed(error)}`,
      );
    }
  }

  async read(
    { bucket, key }: ObjectName,
    { versionId }: StoredObject,
    range?: ByteRange,
  ): Promise<Readable> {
    try {
      const { Body } = await this.reader.send(
        new GetObjectCommand({
          Bucket: bucket,
          Key: key,
          VersionId: versionId,
          Range: range && `bytes=${range.start}-${range.end}`,
        }),
      );
      const body = Body as IncomingMessage;
      // The SDK's own timeout ends with the headers. This one also lets go of a reader that has stalled.
      return body.setTimeout(this.stallMs, () =>
        body.destroy(new Error(`Reading ${bucket}/${key} stalled`)),
      );
    } catch (error) {
      throw new BreakglassError(
        'store-unavailable',
        `The recording store did not give ${bucket}/${key}: ${whyFailed(error)}`,
      );
    }
  }

  close(): void {
    this.s3.destroy();
    this.reader.destroy();
  }

  private async store(
    { bucket, key }: ObjectName,
    contentType: string,
    { sha256, md5, bytes }: Awaited<ReturnType<typeof digest>>,
    body: Buffer | Readable,
    abortSignal: AbortSignal,
  ): Promise<StoredObject> {
    const checksum = sha256.toString('base64');
    try {
      const { VersionId } = await this.s3.send(
        new PutObjectCommand({
          Bucket: bucket,
          Key: key,
          Body: body,
          ContentType: contentType,
          ContentLength: bytes,
          ChecksumSHA256: checksum,
          // Some stores refuse a write to a locked bucket without it.
          ContentMD5: md5.toString('base64'),
        }),
        { abortSignal },
      );
      if (!VersionId || VersionId === 'null') {
        throw new Error(
          'the bucket is not versioned, so it cannot be locked. Create it with object lock',
        );
      }
      const stored = await this.s3
        .send(
          new HeadObjectCommand({
            Bucket: bucket,
            Key: key,
            VersionId,
            ChecksumMode: 'ENABLED',
          }),
          { abortSignal },
        )
        .catch(error => {
          throw new Error(whyNotReadBack(error));
        });
      // A store that keeps no SHA-256 has still checked the MD5.
      if (
        stored.ContentLength !== bytes ||
        (stored.ChecksumSHA256 ?? checksum) !== checksum
      ) {
        throw new Error('what it holds is not what was sent');
      }
      return { versionId: VersionId, sha256: sha256.toString('hex'), bytes };
    } catch (error) {
      const cause = abortSignal.aborted ? abortSignal.reason : error;
      throw new BreakglassError(
        'store-unavailable',
        `The recording store did not take ${bucket}/${key}: ${whyFailed(cause)}`,
      );
    }
  }
}

async function digest(chunks: ReturnType<Content>) {
  const sha256 = createHash('sha256');
  const md5 = createHash('md5');
  let bytes = 0;
  for await (const chunk of chunks) {
    sha256.update(chunk);
    md5.update(chunk);
    bytes += chunk.length;
  }
  return { sha256: sha256.digest(), md5: md5.digest(), bytes };
}
