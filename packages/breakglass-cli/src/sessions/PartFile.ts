import type {
  FilePlace,
  FileSink,
} from '@tower/plugin-breakglass-common/internal';
import { constants, writeFileSync } from 'node:fs';
import {
  lstat,
  open,
  readdir,
  rename,
  rm,
  type FileHandle,
} from 'node:fs/promises';
import { basename, dirname } from 'node:path';

const { O_APPEND, O_CREAT, O_EXCL, O_NOFOLLOW, O_WRONLY } = constants;

/** A download on its way to a file. It has another name until it is whole, from which a later command resumes. */
export class PartFile implements FileSink {
  private handle: FileHandle | undefined;

  private constructor(
    private readonly path: string,
    public held?: FilePlace,
  ) {}

  static async for(path: string): Promise<PartFile> {
    const prefix = `${basename(path)}.`;
    for (const name of await readdir(dirname(path))) {
      const version = /^([0-9a-f]{16})\.part$/.exec(name.slice(prefix.length));
      if (!name.startsWith(prefix) || !version) continue;
      const stats = await lstat(`${path}.${version[0]}`);
      // In a shared directory, someone else could have put it there.
      if (stats.isFile() && stats.uid === (process.getuid?.() ?? stats.uid))
        return new PartFile(path, { version: version[1], offset: stats.size });
    }
    return new PartFile(path);
  }

  private get part(): string {
    return `${this.path}.${this.held?.version}.part`;
  }

  async begin(from: FilePlace): Promise<void> {
    await this.handle?.close();
    if (this.held && from.offset === 0) await rm(this.part, { force: true });
    this.held = from;
    const how = from.offset === 0 ? O_CREAT | O_EXCL : O_NOFOLLOW;
    // It may hold secrets.
    this.handle = await open(this.part, O_WRONLY | O_APPEND | how, 0o600);
  }

  async write(chunk: Uint8Array): Promise<void> {
    // A trip through the thread pool would cost more than the write.
    writeFileSync(this.handle!.fd, chunk);
  }

  async finish(size: number): Promise<void> {
    const written = (await this.handle!.stat()).size;
    await this.handle!.close();
    if (written === size) return rename(this.part, this.path);
    await rm(this.part, { force: true });
    throw new Error(
      `Something else wrote to ${this.part} meanwhile. Try again.`,
    );
  }
}
