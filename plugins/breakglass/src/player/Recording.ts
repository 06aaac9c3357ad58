import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import {
  checkHash,
  failureOf,
  sha256Hex,
  type FileRange,
  type Manifest,
} from '@tower/plugin-breakglass-common/internal';
import type { BreakglassApi } from '../api/BreakglassApi';
import { parseSegment, type Part } from './parseSegment';
import type { SegmentSource } from './Playback';
import { Throttle } from './Throttle';

/** What this browser has hashed. */
export interface Hashing {
  /** The segments that matched the manifest, in order. */
  matched: number[];
  /** The whole file matched, read from its first byte to its last. */
  whole: boolean;
  /** While the whole file is being read: how far. */
  bytesRead?: number;
  /** The first mismatch. A later match does not clear it. */
  fault?: string;
}

type RecordingApi = Pick<BreakglassApi, 'recording' | 'recordingRange'>;

/** Enough for a seek and the segment after it, with some to spare. */
const keptParts = 8;
const checkedAtOnce = 8 * 1024 * 1024;

/** A recording in the portal. It gives out nothing that has not matched the manifest. */
export class Recording implements SegmentSource {
  readonly starts: number[];
  readonly duration: number;
  readonly file: Manifest['recording'];
  private state: Hashing = { matched: [], whole: false };
  private readonly throttle = new Throttle();
  private readonly listeners = new Set<() => void>();
  /** The least recently used comes first. */
  private readonly parts = new Map<number, Promise<Part>>();

  constructor(
    private readonly api: RecordingApi,
    private readonly manifest: Pick<Manifest, 'sessionId' | 'recording'>,
  ) {
    this.file = manifest.recording;
    let latest = 0;
    this.starts = this.file.segments.map(
      ({ seconds }) => (latest = Math.max(latest, seconds)),
    );
    this.duration = Math.max(latest, this.file.seconds);
  }

  readonly hashing = (): Hashing => this.state;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  part(index: number): Promise<Part> {
    const part = this.parts.get(index) ?? this.read(index);
    this.parts.delete(index);
    this.parts.set(index, part);
    for (const old of [...this.parts.keys()].slice(0, -keptParts))
      this.parts.delete(old);
    part.catch(() => this.parts.delete(index));
    return part;
  }

  /** Rejects unless the whole file matches. It is read in ranges, which the portal does not count as a download. */
  checkWhole(signal: AbortSignal): Promise<void> {
    return this.hashWhole(async () => this.ranges(signal));
  }

  /** Gives `keep` the file as it streams past, and rejects unless all of it matches. */
  download(
    signal: AbortSignal,
    keep: (chunk: Uint8Array) => void,
  ): Promise<void> {
    const { sessionId } = this.manifest;
    return this.hashWhole(
      () => this.throttle.call(() => this.api.recording(sessionId, signal)),
      keep,
    );
  }

  private async *ranges(signal: AbortSignal): AsyncIterable<Uint8Array> {
    const { bytes } = this.file;
    for (let offset = 0; offset < bytes; offset += checkedAtOnce) {
      signal.throwIfAborted();
      // The last asks for a byte too many, which only a longer file has.
      const isLast = offset + checkedAtOnce >= bytes;
      const length = isLast ? bytes - offset + 1 : checkedAtOnce;
      yield (await this.fetch({ offset, bytes: length }, 'A part')).content;
    }
  }

  private async hashWhole(
    open: () => Promise<AsyncIterable<Uint8Array>>,
    keep?: (chunk: Uint8Array) => void,
  ): Promise<void> {
    const hash = sha256.create();
    let bytes = 0;
    try {
      this.update({ bytesRead: 0 });
      for await (const chunk of await open()) {
        hash.update(chunk);
        keep?.(chunk);
        bytes += chunk.length;
        this.update({ bytesRead: bytes });
      }
    } finally {
      this.update({ bytesRead: undefined });
    }
    this.acceptWhole({ sha256: bytesToHex(hash.digest()), bytes });
  }

  private async read(index: number): Promise<Part> {
    const { segments, bytes } = this.file;
    const segment = segments[index];
    const name = `Segment ${index + 1} of ${segments.length}`;
    const { content, fileBytes = bytes } = await this.fetch(segment, name);
    if (fileBytes !== bytes)
      throw this.mismatch(
        `The file has ${fileBytes} bytes, and the manifest says ${bytes}.`,
      );

    const found = { sha256: sha256Hex(content), bytes: content.length };
    const { status, message } = checkHash(found, segment);
    if (status !== 'passed')
      throw this.mismatch(`${name} does not match. ${message}`);
    const part = parseSegment(content, segment);
    const { events = 0 } = segment;
    if (part.activity.length !== events)
      throw this.mismatch(
        `${name} has ${part.activity.length} activity events, and the manifest says ${events}.`,
      );
    if (segments.length === 1) this.acceptWhole(found);
    this.update({
      matched: [...new Set(this.state.matched).add(index)].sort(
        (a, b) => a - b,
      ),
    });
    return part;
  }

  private async fetch(
    { offset, bytes }: { offset: number; bytes: number },
    name: string,
  ): Promise<FileRange> {
    const { sessionId } = this.manifest;
    try {
      return await this.throttle.call(() =>
        this.api.recordingRange(sessionId, offset, bytes),
      );
    } catch (error) {
      throw failureOf(error).code === 'bad-range'
        ? this.mismatch(`${name} is missing: the file ends before it.`)
        : error;
    }
  }

  private acceptWhole(found: { sha256: string; bytes: number }): void {
    const { status, message } = checkHash(found, this.file);
    if (status !== 'passed')
      throw this.mismatch(`The whole file does not match. ${message}`);
    this.update({ whole: true });
  }

  private mismatch(fault: string): Error {
    this.update({ fault: this.state.fault ?? fault });
    return new Error('What the portal sent does not match the manifest.');
  }

  private update(change: Partial<Hashing>): void {
    this.state = { ...this.state, ...change };
    this.listeners.forEach(listener => listener());
  }
}
