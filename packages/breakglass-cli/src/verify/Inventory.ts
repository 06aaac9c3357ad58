import { ActivityCounter } from '@tower/plugin-breakglass-node/internal';
import { createHash } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';

export interface Digest {
  sha256: string;
  bytes: number;
  /** How many of its lines are activity events. */
  events: number;
}

export interface Member extends Digest {
  /** Where its content can be read. A recording in an archive is only hashed. */
  path?: string;
}

const MiB = 1024 * 1024;
const maxEntries = 500_000;

const session = '(sessions/[0-9a-f-]{36}/)?';
const head = 'audit/heads/\\d{12}\\.json';
const exactly = (pattern: string) => new RegExp(`^(${pattern})$`);

/** Every name that evidence may have. What is read whole has a size limit. */
const layout: [name: RegExp, maxBytes: number][] = [
  [exactly(`${session}recording\\.cast`), Infinity],
  [exactly(`${session}manifest\\.json`), 16 * MiB],
  [
    exactly(
      `(${session}(recording\\.cast|manifest\\.json)|${head})\\.sigstore\\.json`,
    ),
    MiB,
  ],
  [exactly(head), MiB],
  [exactly('audit/events/\\d{12}-\\d{12}\\.jsonl'), Infinity],
];
const folders = exactly('|sessions(/[0-9a-f-]{36})?|audit(/(events|heads))?');

/** A name from the evidence, fit for a sentence. */
export const quoted = (name: string) => JSON.stringify(name.slice(0, 120));

export class Digester {
  private readonly hash = createHash('sha256');
  private readonly activity = new ActivityCounter();
  private bytes = 0;

  push(chunk: Buffer): void {
    this.hash.update(chunk);
    this.activity.push(chunk);
    this.bytes += chunk.length;
  }

  finish(): Digest {
    const { hash, bytes, activity } = this;
    return { sha256: hash.digest('hex'), bytes, events: activity.count };
  }
}

export async function digestOf(path: string): Promise<Digest> {
  const digester = new Digester();
  for await (const chunk of createReadStream(path)) digester.push(chunk);
  return digester.finish();
}

/** The files of an archive or a directory. It admits nothing that no check would cover. */
export class Inventory {
  readonly members = new Map<string, Member>();
  /** Files that the bucket holds and that nobody signs. */
  readonly unsigned: string[] = [];
  private entries = 0;

  admitFolder(name: string): void {
    this.count();
    if (!folders.test(name))
      throw new Error(`The folder ${quoted(name)} is no part of evidence.`);
  }

  /** Call before reading the file. */
  admitFile(name: string, bytes: number): void {
    this.count();
    const [, maxBytes] = layout.find(([pattern]) => pattern.test(name)) ?? [];
    if (maxBytes === undefined)
      throw new Error(`The file ${quoted(name)} is no part of evidence.`);
    if (this.members.has(name)) throw new Error(`It holds ${name} twice.`);
    if (bytes > maxBytes)
      throw new Error(`${name} is larger than ${maxBytes / MiB} MiB.`);
  }

  names(pattern: RegExp): string[] {
    return [...this.members.keys()].filter(name => pattern.test(name)).sort();
  }

  content(name: string): Buffer | undefined {
    const path = this.members.get(name)?.path;
    return path === undefined ? undefined : readFileSync(path);
  }

  private count(): void {
    if (++this.entries > maxEntries)
      throw new Error(`It has more than ${maxEntries} entries.`);
  }
}
