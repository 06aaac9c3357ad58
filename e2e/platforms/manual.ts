import { inCheckout } from 'lab';
import { readFileSync } from 'node:fs';

/** The first code block of that language on a page of the reference, so that what is tested is what the manual says. */
export function blockOf(page: string, language: string): string {
  const text = readFileSync(inCheckout('docs/reference', page), 'utf8');
  return text.split(`\`\`\`${language}\n`)[1].split('```')[0];
}
