import { readFileSync, writeFileSync } from 'node:fs';
import { dump, load } from 'js-yaml';
import { LabError } from '../LabError.ts';

type Mapping = Record<string, unknown>;

/** An edit that changes nothing has missed its place. */
export function editFile(file: string, edit: (text: string) => string): void {
  const before = readFileSync(file, 'utf8');
  const after = edit(before);
  if (after === before) throw new LabError(`An edit did not change ${file}.`);
  writeFileSync(file, after);
}

export function editJson(
  file: string,
  edit: (value: Mapping) => Mapping,
): void {
  editFile(file, text => JSON.stringify(edit(JSON.parse(text)), null, 2));
}

export function mergeYaml(file: string, addition: Mapping): void {
  editFile(file, text => dump(merge(load(text), addition)));
}

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function merge(base: unknown, addition: unknown): unknown {
  if (!isMapping(base) || !isMapping(addition)) return addition;
  const merged = Object.entries(addition).map(([key, value]) => [
    key,
    merge(base[key], value),
  ]);
  return { ...base, ...Object.fromEntries(merged) };
}
