import {
  existsSync,
  mkdirSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '../fingerprint.ts';
import { checkout, currentBuild, inLab } from '../paths.ts';
import { withLock } from '../process/lock.ts';

/**
 * Something that is built once for each state of its sources. Each state has a directory
 * of its own, so a later build disturbs no running portal, even by failing.
 */
export class Build {
  readonly #link: string;
  readonly #root: string;
  readonly #sources: string[];
  readonly #make: (directory: string) => Promise<unknown>;

  constructor(
    name: string,
    sources: string[],
    make: (directory: string) => Promise<unknown>,
  ) {
    this.#root = inLab('builds', name);
    this.#link = currentBuild(name);
    this.#sources = sources;
    this.#make = make;
  }

  get directory(): string {
    return realpathSync(this.#link);
  }

  update(): Promise<void> {
    return withLock(`${this.#root}.lock`, async () => {
      const directory = join(
        this.#root,
        fingerprint(checkout, this.#sources, [
          '**/*.test.*',
          '**/__testUtils__',
        ]),
      );
      const stamp = join(directory, '.complete');
      if (!existsSync(stamp)) {
        mkdirSync(directory, { recursive: true });
        await this.#make(directory);
        writeFileSync(stamp, '');
      }
      const next = `${this.#link}.next`;
      rmSync(next, { force: true });
      symlinkSync(directory, next);
      renameSync(next, this.#link);
    });
  }

  /** Call only while no portal runs. */
  removeOld(): void {
    for (const name of readdirSync(this.#root)) {
      const directory = realpathSync(join(this.#root, name));
      if (directory !== this.directory) rmSync(directory, { recursive: true });
    }
  }
}
