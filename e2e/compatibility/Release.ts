import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { fetchToken } from 'lab';
import { Client } from '../api/Client.ts';
import type { Portal } from '../support/portal.ts';

export const databases = ['sqlite', 'postgres'] as const;
export type Database = (typeof databases)[number];

/** What a release answered before its database was stored. */
export interface Expected {
  /** By path, as an admin. */
  answers: Record<string, Record<string, unknown>>;
  /** The SHA-256 of each download, by path. */
  downloads: Record<string, string>;
  quarter: string;
  /** It ended while the store was down, so its bytes are only in the journal. */
  unsealed: { id: string; output: string };
}

/** So that nothing stored expires. */
export const config = {
  glidepath: { breakglass: { recordings: { retentionDays: 36_500 } } },
};

export const clientOf = async (user: string, portal: Portal) =>
  new Client({ token: await fetchToken(portal.url, user) }, portal);

/** Asks for what a key of `answers` names. A search's words go in a body. */
export function ask<T>(client: Client, path: string): Promise<T> {
  const [, q] = path.split('/search?q=');
  return q ? client.post('/search', { q }) : client.get(path);
}

const releases = join(import.meta.dirname, 'releases');

/** An archive is kept as the portal gave it. */
const isPacked = (file: string) => /(?<!\.tar)\.gz$/.test(file);

/** The files that one release left, on one kind of database. */
export class Release {
  readonly name: string;
  readonly database: Database;

  static all(): Release[] {
    return readdirSync(releases).flatMap(name =>
      databases.map(database => new Release(name, database)),
    );
  }

  constructor(name: string, database: Database) {
    this.name = name;
    this.database = database;
  }

  get exists(): boolean {
    return existsSync(this.path(''));
  }

  path(file: string): string {
    return join(releases, this.name, this.database, file);
  }

  read(file: string): Buffer {
    const content = readFileSync(this.path(file));
    return isPacked(file) ? gunzipSync(content) : content;
  }

  write(file: string, content: string | Buffer): void {
    mkdirSync(this.path(''), { recursive: true });
    writeFileSync(
      this.path(file),
      isPacked(file) ? gzipSync(content) : content,
    );
  }
}
