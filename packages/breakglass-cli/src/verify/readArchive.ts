import {
  messageOf,
  recordingFile,
} from '@tower/plugin-breakglass-common/internal';
import { appendFileSync, createReadStream, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser, type ReadEntry } from 'tar';
import { Digester, Inventory, quoted } from './Inventory';

const block = 512;

// Others, such as a name or a size, make tar programs disagree about what an archive holds.
const harmlessHeaders = /^(\d+ ([amc]time|[ug]id|[ug]name)=[^\n]*\n)*$/;

const damaged = (error: unknown) =>
  `It is not a whole .tar.gz (${messageOf(error)}).`;

/** Reads a `.tar.gz` once. What must be read again goes to `scratch`, under a number and never its own name. */
export async function readArchive(
  archive: string,
  scratch: string,
  maxGiB: number,
): Promise<Inventory> {
  const inventory = new Inventory();
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  let fault: string | undefined;
  let current: ReadEntry | undefined;
  let hasEnded = false;
  const refuse = (reason: string) => (fault ??= reason);

  parser.on('error', error => refuse(damaged(error)));
  // GNU tar stops at the first empty block, and others at the second.
  parser.on('nullBlock', () => (hasEnded = true));
  parser.on('ignoredEntry', ({ path }: ReadEntry) =>
    refuse(`${quoted(path)} is a link or a special file.`),
  );
  parser.on('meta', (header: string) => {
    if (!harmlessHeaders.test(header))
      refuse('It has an extended header that may rename or resize a file.');
  });
  parser.on('entry', (entry: ReadEntry) => {
    current = entry;
    try {
      take(entry, inventory, scratch);
    } catch (error) {
      refuse(messageOf(error));
    }
    entry.resume();
  });

  // Every entry flows at once, so each write is dealt with before it returns.
  let position = 0;
  for await (let rest of unzipped(archive, maxGiB)) {
    while (rest.length > 0 && !hasEnded) {
      // One header at a time, because the parser silently drops what follows the end.
      const wanted = current?.blockRemain || block - (position % block);
      const piece = rest.subarray(0, wanted);
      parser.write(piece);
      if (fault) throw new Error(fault);
      position += piece.length;
      rest = rest.subarray(piece.length);
    }
    if (!rest.equals(Buffer.alloc(rest.length)))
      throw new Error('It has entries after its end.');
  }
  if (!hasEnded) throw new Error('It is not a whole tar archive.');
  return inventory;
}

async function* unzipped(archive: string, maxGiB: number) {
  const gunzip = createGunzip({ chunkSize: 256 * 1024 });
  pipeline(createReadStream(archive), gunzip, () => {});
  const chunks: AsyncIterator<Buffer> = gunzip[Symbol.asyncIterator]();
  try {
    for (let bytes = 0; ;) {
      const next = await chunks.next().catch(error => {
        throw new Error(damaged(error));
      });
      if (next.done) return;
      // The parser would unzip this again, uncounted.
      if (bytes === 0 && next.value[0] === 0x1f)
        throw new Error('It is compressed twice.');
      bytes += next.value.length;
      if (bytes > maxGiB * 1024 ** 3)
        throw new Error(
          `It unpacks to more than ${maxGiB} GiB. If you expect that, raise --max-size.`,
        );
      yield next.value;
    }
  } finally {
    gunzip.destroy();
  }
}

function take(entry: ReadEntry, inventory: Inventory, scratch: string): void {
  const name = entry.path.replace(/^\.\//, '');
  if (entry.type === 'Directory') {
    inventory.admitFolder(name.replace(/\/$/, ''));
    return;
  }
  if (entry.type !== 'File')
    throw new Error(`${quoted(name)} is a link or a special file.`);
  inventory.admitFile(name, entry.size);

  const path = name.endsWith(recordingFile)
    ? undefined
    : join(scratch, String(inventory.members.size));
  const member = { sha256: '', bytes: entry.size, events: 0, path };
  inventory.members.set(name, member);

  const digester = new Digester();
  if (path) writeFileSync(path, '');
  entry.on('end', () => Object.assign(member, digester.finish()));
  entry.on('data', (chunk: Buffer) => {
    digester.push(chunk);
    if (path) appendFileSync(path, chunk);
  });
}
