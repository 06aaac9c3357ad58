import type { UrlReaderService } from '@backstage/backend-plugin-api';
import {
  ANNOTATION_LOCATION,
  ANNOTATION_SOURCE_LOCATION,
  parseLocationRef,
  type Entity,
} from '@backstage/catalog-model';
import type { ScmIntegrationRegistry } from '@backstage/integration';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { open as openFile, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { addAbortSignal, Readable } from 'node:stream';
import { seconds } from '../clock';
import { noCicd, parseCicd, type Cicd } from './cicd';
import { asFolder, sourceFolder } from './sourceFolder';

/** The folder that an entity's code lies in. */
interface Source {
  name: string;
  open(file: string): Promise<Readable>;
  isReadable(): Promise<boolean>;
}

/** Fetches the cicd.yaml that lies beside an entity's source location. */
export class CicdReader {
  constructor(
    private readonly reader: UrlReaderService,
    private readonly integrations: Pick<
      ScmIntegrationRegistry,
      'resolveUrl' | 'byUrl'
    >,
    private readonly mostBytes: number,
  ) {}

  async read({ metadata: { annotations = {} } }: Entity): Promise<Cicd> {
    const signal = AbortSignal.timeout(10 * seconds);
    try {
      const source = this.sourceOf(annotations, signal);
      if (!source) return noCicd;
      const file = await unlessMissing(source.open('cicd.yaml'));
      if (file)
        return parseCicd(await this.bounded(addAbortSignal(signal, file)));
      // A wrong branch, or a repository that the token cannot see, gets the same 404 as a missing file.
      return (await source.isReadable())
        ? noCicd
        : {
            unreadable: `nothing can be read at ${source.name}: check its branch and folder, and that the portal's token may read it`,
          };
    } catch (error) {
      return { unreadable: messageOf(error) };
    }
  }

  private sourceOf(
    annotations: Record<string, string>,
    signal: AbortSignal,
  ): Source | undefined {
    const location =
      annotations[ANNOTATION_SOURCE_LOCATION] ??
      annotations[ANNOTATION_LOCATION];
    if (!location) return undefined;
    const { type, target } = parseLocationRef(location);
    const isSource = ANNOTATION_SOURCE_LOCATION in annotations;

    if (type === 'file') {
      const base = isSource ? asFolder(target) : target;
      return onDisk(join(base, base.endsWith('/') ? '.' : '..'));
    }
    if (type !== 'url') return undefined;
    const host = this.integrations.byUrl(target)?.type;
    const base = isSource ? sourceFolder(target, host) : target;
    const beside = (name: string) =>
      this.integrations.resolveUrl({ url: `./${name}`, base });
    const open = async (name: string) => {
      const response = await this.reader.readUrl(beside(name), { signal });
      return response.stream?.() ?? Readable.from([await response.buffer()]);
    };
    const isReadable = async () => {
      // A file is one cheap call. To list a folder, some hosts send the whole repository.
      for (const name of usualFiles(annotations)) {
        if ((await unlessMissing(open(name)))?.destroy()) return true;
      }
      if (!host) return Boolean((await unlessMissing(open('')))?.destroy());
      const found = await unlessMissing(
        this.reader.search(beside('*'), { signal }),
      );
      return Boolean(found?.files.length);
    };
    // The rest of an address may hold a token.
    const { origin, pathname } = new URL(target);
    return { name: origin + pathname, open, isReadable };
  }

  private async bounded(file: Readable): Promise<Buffer> {
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of file) {
      bytes += chunk.length;
      if (bytes > this.mostBytes)
        throw new Error(`it is larger than ${this.mostBytes} bytes`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }
}

function onDisk(folder: string): Source {
  return {
    name: folder,
    open: async file => (await openFile(join(folder, file))).createReadStream(),
    isReadable: async () => Boolean(await unlessMissing(readdir(folder))),
  };
}

function usualFiles(annotations: Record<string, string>): Set<string> {
  const [descriptor] = (annotations[ANNOTATION_LOCATION] ?? '').split(/[?#]/);
  return new Set([
    ...(/\.ya?ml$/i.test(descriptor) ? [basename(descriptor)] : []),
    'catalog-info.yaml',
    'README.md',
  ]);
}

async function unlessMissing<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    const { name, code } = error as NodeJS.ErrnoException;
    if (name === 'NotFoundError' || code === 'ENOENT') return undefined;
    throw error;
  }
}
