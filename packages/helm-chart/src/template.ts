// Turns objects that were built from placeholders into a Go template of YAML.
import { toYaml } from '@tower/plugin-breakglass-node/internal';
import { isDeepStrictEqual } from 'node:util';

/** Text that the template fills in. Its quote shows where a builder has escaped it, as for a string in CEL. */
export const text = (expression: string) => `⟦${expression}"⟧`;

/** A list that a builder writes into CEL. */
export const celList = (expression: string) => [text(`list ${expression}`)];

/** A part of the template that is not plain YAML: each of its lines, followed by its values. */
class Block {
  constructor(readonly parts: [action: string, values: unknown[]][]) {}
}

class Json {
  constructor(readonly expression: string) {}
}

export const json = (expression: string) => new Json(expression);

export const when = (condition: string, ...values: unknown[]) =>
  new Block([[`if ${condition}`, values]]);

export const each = (range: string, ...values: unknown[]) =>
  new Block([[`range ${range}`, values]]);

const isRecord = (value: unknown): value is Record<string, unknown> =>
  (value as object | undefined)?.constructor === Object;

/** Builds both ways, and branches only where the results differ. */
export function either<T>(condition: string, build: (holds: boolean) => T): T {
  function merge(yes: unknown, no: unknown): unknown {
    if (isDeepStrictEqual(yes, no)) return yes;
    if (Array.isArray(yes) && Array.isArray(no) && yes.length === no.length)
      return yes.map((item, at) => merge(item, no[at]));
    if (isRecord(yes) && isRecord(no))
      return Object.fromEntries(
        Object.keys({ ...yes, ...no }).map(key => [
          key,
          merge(yes[key], no[key]),
        ]),
      );
    return new Block([
      [`if ${condition}`, [yes]],
      ['else', [no]],
    ]);
  }
  return merge(build(true), build(false)) as T;
}

function fill(line: string): string {
  return line
    .replaceAll('{{', '{{ "{{" }}')
    .replace(/\["⟦list (.+?)\\"⟧"\]/g, '{{ include "celList" ($1) }}')
    .replace(/⟦([^⟧]+?)\\"⟧/g, '{{ include "escaped" ($1) }}')
    .replace(/⟦([^⟧]+?)"⟧/g, '{{ $1 }}');
}

const indented = (lines: string[]) => lines.map(line => line && `  ${line}`);

/** The lines of one entry, where `lead` is a key with its colon, or a list's dash. */
export function linesOf(lead: string, value: unknown): string[] {
  if (value === undefined) return [];
  if (value instanceof Block)
    return [
      ...value.parts.flatMap(([action, values]) => [
        `{{- ${action} }}`,
        ...values.flatMap(inner => linesOf(lead, inner)),
      ]),
      '{{- end }}',
    ];
  if (value instanceof Json)
    return [`${lead} {{ toJson (${value.expression}) }}`];

  if (typeof value === 'string') {
    const whole = /^⟦([^⟧]+)"⟧$/.exec(value);
    if (whole) return linesOf(lead, json(whole[1]));
    // A literal block takes any text as it is, so nothing in it needs quoting.
    if (/[\n⟦]|\{\{/.test(value))
      return [
        `${lead} ${value.endsWith('\n') ? '|' : '|-'}`,
        ...indented(value.replace(/\n$/, '').split('\n').map(fill)),
      ];
  }

  const inner = Array.isArray(value)
    ? value.flatMap(item => linesOf('-', item))
    : Object.entries(isRecord(value) ? value : {}).flatMap(([key, item]) =>
        linesOf(`${key}:`, item),
      );
  if (inner.length === 0)
    return [
      `${lead} ${toYaml([[value]])
        .replace('---\n- ', '')
        .trimEnd()}`,
    ];
  return lead === '-' && !inner[0].startsWith('{{')
    ? [`- ${inner[0]}`, ...indented(inner.slice(1))]
    : [lead, ...indented(inner)];
}
