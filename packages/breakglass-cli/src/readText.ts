import { readFileSync } from 'node:fs';

/** Unlike Node's own `utf8`, it drops a byte order mark, which JSON.parse refuses. */
export function readText(file: string): string {
  return new TextDecoder().decode(readFileSync(file));
}
