import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf } from '@tower/plugin-breakglass-common/internal';
import { DEFAULT_SCHEMA, loadAll, Type } from 'js-yaml';

/** What an app's cicd.yaml says. */
export type Cicd =
  | { unreadable: string }
  /** The tier words that each environment is given, all in lower case. */
  | { tiers: Map<string, string[]> };

export const noCicd: Cicd = { tiers: new Map() };

/** More than a file within the size limit can hold without aliases. */
const mostNodes = 600_000;

/** CI systems have tags of their own, such as `!reference`, which are nothing to us. */
const schema = DEFAULT_SCHEMA.extend(
  (['scalar', 'sequence', 'mapping'] as const).map(
    kind => new Type('!', { kind, multi: true }),
  ),
);

/** It runs on the thread that relays terminals, so it uses a parser that stops at the first error. */
export function parseCicd(file: Buffer): Cicd {
  try {
    // https://encoding.spec.whatwg.org/#decode: UTF-8, or the UTF-16 that Windows tools save.
    const documents = loadAll(legacyHookDecode(file), null, { schema });
    assertBounded(documents);
    const tiers = new Map<string, string[]>();
    for (const [name, entry] of documents.flatMap(environmentsOf)) {
      const declared = isMap(entry) ? fields(entry, 'tier') : [entry];
      const words = tiers.get(name) ?? [];
      words.push(...declared.filter(tier => tier !== null).map(word));
      tiers.set(name, words);
    }
    return { tiers };
  } catch (error) {
    // The first line says where. The rest quotes the file.
    return { unreadable: messageOf(error).split('\n')[0].slice(0, 200) };
  }
}

function assertBounded(documents: unknown[]): void {
  const nodes = [...documents];
  for (const node of nodes) {
    if (typeof node === 'object' && node !== null)
      Object.values(node).forEach(child => nodes.push(child));
    if (nodes.length > mostNodes)
      throw new Error(`its aliases expand to more than ${mostNodes} values`);
  }
}

function environmentsOf(content: unknown): [string, unknown][] {
  if (content === null) return [];
  if (!isMap(content)) throw new Error('it is not a YAML map');
  return fields(content, 'environments').flatMap(
    (environments): [string, unknown][] => {
      if (environments === null) return [];
      if (isMap(environments))
        return Object.entries(environments).map(([name, entry]) => [
          word(name),
          entry,
        ]);
      if (!Array.isArray(environments))
        throw new Error('environments is neither a list nor a map');
      return environments.map((entry: unknown, index) => {
        if (typeof entry === 'string') return [word(entry), null];
        const [name] = isMap(entry) ? fields(entry, 'name') : [];
        if (typeof name === 'object' || name === undefined)
          throw new Error(`entry ${index + 1} of environments has no name`);
        return [word(name), entry];
      });
    },
  );
}

/** Keys match in any case, because a `Tier: flight` that was passed over would mean Ground. */
function fields(map: Record<string, unknown>, name: string): unknown[] {
  return Object.entries(map).flatMap(([key, value]) =>
    word(key) === name ? [value] : [],
  );
}

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function word(value: unknown): string {
  const text = typeof value === 'object' ? 'a list or a map' : String(value);
  return text.trim().toLowerCase().slice(0, 100);
}
