import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { plain } from '../output';

export interface Change {
  title: string;
  /** Never a line of the portal's own files, which may hold a secret. */
  details?: string[];
  apply(): Promise<void>;
}

export interface Plan {
  changes: Change[];
  /** What the user should know before agreeing, or must do themselves. */
  notes: string[];
}

export function joinPlans(...plans: Partial<Plan>[]): Plan {
  return {
    changes: plans.flatMap(({ changes = [] }) => changes),
    notes: plans.flatMap(({ notes = [] }) => notes),
  };
}

export function describePlan({ changes, notes }: Plan): string {
  const lines = [
    ...changes.flatMap(({ title, details = [] }) => [
      title,
      ...details.map(detail => `    ${detail}`),
    ]),
    ...(changes.length === 0 ? ['There is nothing to change.'] : []),
    ...notes.flatMap(note => ['', `Note: ${note}`]),
  ];
  return `${lines.map(plain).join('\n')}\n\n`;
}

/** A file of the portal's, which is edited as plain lines and saved with the line ends and byte order mark that it had. */
export class SourceFile {
  readonly text: string;
  private readonly saved: string;

  constructor(readonly path: string) {
    this.saved = readFileSync(path, 'utf8');
    this.text = this.saved.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  }

  changeTo(text: string, details: string[]): Change[] {
    const { path, saved } = this;
    if (text === this.text) return [];
    const mark = saved.startsWith('\ufeff') ? '\ufeff' : '';
    const lineEnd = saved.includes('\r\n') ? '\r\n' : '\n';
    return [
      {
        title: `Edit ${path}`,
        details,
        async apply() {
          if (readFileSync(path, 'utf8') !== saved)
            throw new Error(`${path} has changed meanwhile. Run this again`);
          await writeFile(path, mark + text.replaceAll('\n', lineEnd));
        },
      },
    ];
  }
}
