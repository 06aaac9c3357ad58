import { LabError } from '../LabError.ts';
import type { Variant } from './variants.ts';

/** A block with one of these is only for the variants that make that choice. */
const CHOICES = ['tarballs', 'git'] as const;
const MARKS = [
  ...CHOICES,
  // It needs what the lab lacks, and the guide says so.
  'untried',
  // It needs the registry, so runs outside the lab's network.
  'online',
  // It does not touch the portal, so serves every variant.
  'once',
  // It waits for a yes at a terminal.
  'asks',
  // It starts the portal, and the reader then has a session in the browser.
  'session',
  // The reader has just restarted the portal, and signed the command in.
  'restarted',
] as const;

export interface Block {
  heading: string;
  /** The words after the language, which a rendered page does not show. */
  marks: (typeof MARKS)[number][];
  code: string;
}

/** The code blocks of the setup guide, in order. One that is not understood is an error, so none is skipped by accident. */
export function readGuide(markdown: string): Block[] {
  const blocks: Block[] = [];
  let heading = '';
  for (const [, title, info, code] of markdown.matchAll(
    /^## (.*)|^```(.*)\n([^]*?)^```$/gm,
  )) {
    if (title) {
      heading = title;
      continue;
    }
    const [language, ...marks] = info.split(' ');
    oneOf(['sh'], language);
    blocks.push({
      heading,
      marks: marks.map(mark => oneOf(MARKS, mark)),
      code,
    });
  }
  return blocks;
}

function oneOf<T extends string>(known: readonly T[], word: string): T {
  const found = known.find(each => each === word);
  if (!found)
    throw new LabError(
      `A code block of the guide says '${word}', which is not one of: ${known.join(', ')}.`,
    );
  return found;
}

export function isFor({ source }: Variant, { marks }: Block): boolean {
  return (
    !marks.includes('untried') &&
    CHOICES.every(choice => !marks.includes(choice) || choice === source)
  );
}
