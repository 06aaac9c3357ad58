import type {
  FilePlace,
  FileSink,
} from '@tower/plugin-breakglass-common/internal';

const partBytes = 16 * 1024 * 1024;

/** Gathers a download in blobs, which the browser moves to disk as they grow. */
export class BlobSink implements FileSink {
  private parts: Blob[] = [];
  private chunks: Uint8Array[] = [];
  private loose = 0;

  async begin({ offset }: FilePlace): Promise<void> {
    if (offset === 0) [this.parts, this.chunks, this.loose] = [[], [], 0];
  }

  async write(chunk: Uint8Array): Promise<void> {
    this.chunks.push(chunk);
    this.loose += chunk.length;
    if (this.loose >= partBytes) await this.pack();
  }

  async finish(): Promise<Blob> {
    await this.pack();
    return new Blob(this.parts, { type: 'application/octet-stream' });
  }

  private async pack(): Promise<void> {
    const part = new Blob(this.chunks);
    [this.chunks, this.loose] = [[], 0];
    // A blob for which there is no room fails only when it is read.
    await part
      .slice(-1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(
          'The browser has no room for a file of this size. Use breakglass cp.',
        );
      });
    this.parts.push(part);
  }
}
