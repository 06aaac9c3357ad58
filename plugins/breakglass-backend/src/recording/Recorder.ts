import {
  BreakglassError,
  headerFile,
  keyFile,
  manifestFile,
  messageOf,
  recordingFile,
  sessionFile,
  type Download,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import type { Knex } from 'knex';
import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type {
  Bucket,
  ByteRange,
  ObjectLock,
  ObjectName,
  StoredObject,
} from '../bucket/Bucket';
import { Documents } from '../bucket/Documents';
import type { Clock } from '../clock';
import type { Typists } from '../Typists';
import { CastEncoder, castHeader, type CastSubject } from './asciicast';
import { DownloadList } from './downloads';
import { noteHandled } from './garbage';
import { emptyJournal, Journal, type Fence } from './Journal';
import { Recording } from './Recording';
import { Segmenter } from './segments';
import { keyBytes, SessionKey } from './SessionKey';
import type { Block } from './Transcriber';
import { Transcripts } from './Transcripts';

export const castType = 'application/x-asciicast';

/** About a millisecond of encoding and hashing. */
const sliceLength = 128 * 1024;

export interface SealedRecording {
  id: string;
  bucket: string;
  sealed: StoredObject;
}

interface RecorderDeps {
  db: Knex;
  bucket: Bucket | undefined;
  typists: Typists;
  clock: Clock;
}

/** A recording's life: the header, the journal, the sealed file. */
export class Recorder {
  private readonly transcripts = new Transcripts();

  constructor(private readonly deps: RecorderDeps) {}

  assertConfigured(): Bucket {
    if (this.deps.bucket) return this.deps.bucket;
    throw new BreakglassError(
      'not-configured',
      'No session can start, because recordings are not configured. An admin must set glidepath.breakglass.recordings.',
    );
  }

  /** Answers the bucket, which the session keeps: the setting may name another one later. */
  async writeHeader(
    subject: CastSubject,
  ): Promise<{ bucket: string; bucketLock: ObjectLock }> {
    const store = this.assertConfigured();
    const name = objectName(store.name, subject.id, headerFile);
    const header = await store.putNow(
      name,
      'application/json',
      castHeader(subject),
    );
    return { bucket: store.name, bucketLock: await store.lockOf(name, header) };
  }

  async createKey(
    id: string,
    bucket: string,
  ): Promise<{ key: SessionKey; keyObject: StoredObject }> {
    const secret = randomBytes(keyBytes);
    const keyObject = await this.assertConfigured().putNow(
      objectName(bucket, id, keyFile),
      'application/octet-stream',
      secret,
    );
    return { key: new SessionKey(secret), keyObject };
  }

  async readKey(
    id: string,
    bucket: string,
    keyObject: StoredObject,
  ): Promise<SessionKey> {
    const body = await this.assertConfigured().read(
      objectName(bucket, id, keyFile),
      keyObject,
    );
    const secret = await buffer(body).catch(error => {
      throw new BreakglassError(
        'store-unavailable',
        `The recording store did not give the session's key: ${messageOf(error)}.`,
      );
    });
    return new SessionKey(secret);
  }

  async resume(
    { id, startedAt }: CastSubject,
    key: SessionKey,
    fence: Fence,
  ): Promise<Recording> {
    const journal = new Journal(this.deps.db, id, key);
    return new Recording(
      journal,
      fence,
      () => this.deps.clock() - startedAt,
      await journal.position(),
    );
  }

  /** `stillOwned` throws if another backend took over, and may have emptied the journal meanwhile. */
  async seal(
    subject: CastSubject,
    bucket: string,
    key: SessionKey,
    stillOwned: () => Promise<void>,
  ): Promise<{ recording: Manifest['recording']; downloads: Download[] }> {
    const name = objectName(bucket, subject.id, recordingFile);
    const downloads = new DownloadList();
    const cast = () => this.cast(subject, key, downloads);
    let segmenter = new Segmenter(subject.terminalSize);
    // The bucket reads it twice, and checks that both readings agree.
    async function* segmented() {
      segmenter = new Segmenter(subject.terminalSize);
      for await (const lines of cast()) {
        segmenter.push(lines);
        noteHandled(lines.length);
        yield lines;
      }
    }
    const stored = await this.assertConfigured().putStream(
      name,
      castType,
      segmented,
      stillOwned,
    );
    const { seconds } = segmenter;
    return {
      recording: { ...stored, seconds, ...name, segments: segmenter.finish() },
      downloads: downloads.items,
    };
  }

  async lockOf({ id, bucket, sealed }: SealedRecording): Promise<ObjectLock> {
    return this.assertConfigured().lockOf(
      objectName(bucket, id, recordingFile),
      sealed,
    );
  }

  async writeManifest(manifest: Manifest): Promise<StoredObject> {
    const { sessionId, recording } = manifest;
    return new Documents(this.deps.db).put(
      this.assertConfigured(),
      objectName(recording.bucket, sessionId, manifestFile),
      manifest,
    );
  }

  async emptyJournal(id: string): Promise<void> {
    await emptyJournal(this.deps.db, id, this.deps.typists.rests());
  }

  async read(
    { id, bucket, sealed }: SealedRecording,
    range?: ByteRange,
  ): Promise<Readable> {
    return this.assertConfigured().read(
      objectName(bucket, id, recordingFile),
      sealed,
      range,
    );
  }

  transcribe(recording: SealedRecording): AsyncGenerator<Block[], void> {
    const read = () => this.read(recording);
    // It can be read again, if the thread dies of another recording.
    return this.transcripts.of({
      async *[Symbol.asyncIterator]() {
        yield* await read();
      },
    });
  }

  async close(): Promise<void> {
    await this.transcripts.close();
  }

  private async *cast(
    subject: CastSubject,
    key: SessionKey,
    downloads: DownloadList,
  ): AsyncGenerator<Buffer> {
    yield castHeader(subject);
    const encoder = new CastEncoder();
    const journal = new Journal(this.deps.db, subject.id, key);
    const rest = this.deps.typists.rests();
    for await (const entries of journal.entries()) {
      let lines = '';
      for (const entry of entries) {
        downloads.note(entry);
        lines += encoder.encode(entry);
        if (lines.length < sliceLength) continue;
        yield Buffer.from(lines);
        lines = '';
        await rest();
      }
      if (lines) yield Buffer.from(lines);
      await rest();
    }
    yield Buffer.from(encoder.finish());
  }
}

function objectName(
  bucket: string,
  sessionId: string,
  file: string,
): ObjectName {
  return { bucket, key: sessionFile(sessionId, file) };
}
