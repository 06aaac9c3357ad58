// Both databases index the same words, made here, so that they find the same lines.
import { sha256Hex } from '@tower/plugin-breakglass-common/internal';

/** A run of letters and digits, or one character of a script that puts no spaces between words. */
const word =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}\p{M}])+/gu;
const longestToken = 32;
/** A line and how often it came. No screen holds a carriage return. */
const repeated = /^([^\r]*)\r(\d+)$/;

/** A final sigma's lower case depends on what follows it. */
const fold = (text: string) => text.toLowerCase().replaceAll('ς', 'σ');

export function tokensIn(text: string): string[] {
  const tokens = (fold(text).match(word) ?? []).map(token =>
    token.length > longestToken
      ? [...token].slice(0, longestToken).join('')
      : token,
  );
  return [...new Set(tokens)];
}

/** Names a passage's requester or app, so that the index itself can narrow a search to them. No text yields such a token. */
export const refToken = (ref: string) => `§${sha256Hex(ref).slice(0, 12)}`;

/** The index narrows by a query's tokens. This then holds a line to the query's punctuation too. */
export class Query {
  readonly tokens: { token: string; isPrefix: boolean }[];
  private readonly words: string[];

  constructor(text: string) {
    this.words = [...new Set(fold(text).split(/\s+/).filter(Boolean))];
    // Only a word's last token can go on in the line, and a whole token is much quicker to look up.
    this.tokens = this.words.flatMap(each =>
      tokensIn(each).map(token => ({ token, isPrefix: each.endsWith(token) })),
    );
  }

  /** The lines of a passage that hold every word, each cut down to the part round the match. */
  *find(passage: string): Generator<Match> {
    for (const [index, stored] of passage.split('\n').entries()) {
      const [, line = stored, count] = repeated.exec(stored) ?? [];
      if (this.matches(line))
        yield {
          index,
          text: this.excerpt(line),
          repeats: count ? Number(count) : undefined,
        };
    }
  }

  private matches(line: string): boolean {
    const folded = fold(line);
    if (!this.words.every(each => folded.includes(each))) return false;
    // The index only says that some line of the passage has a word that starts so.
    const tokens = tokensIn(line);
    return this.tokens.every(({ token }) =>
      tokens.some(each => each.startsWith(token)),
    );
  }

  private excerpt(line: string): string {
    if (line.length <= 300) return line;
    const start = Math.max(fold(line).indexOf(this.words[0]) - 80, 0);
    return `${start > 0 ? '…' : ''}${line.slice(start, start + 300)}…`;
  }
}

export interface Match {
  /** Which line of its passage it is. */
  index: number;
  text: string;
  repeats?: number;
}

export const passageLength = 4000;
/** The longest query, so that one that straddles a cut is whole on one side of it. */
const overlap = 200;

/** Cuts text between lines where it can. A line that is repeated is kept once, with its count. */
export function passagesOf(text: string): string[] {
  const counts = new Map<string, number>();
  for (const line of text.split('\n'))
    if (line.trim()) counts.set(line, (counts.get(line) ?? 0) + 1);

  const passages: string[] = [];
  for (const [line, count] of counts) {
    const suffix = count > 1 ? `\r${count}` : '';
    const last = passages.length - 1;
    if (last >= 0 && passages[last].length + line.length < passageLength) {
      passages[last] += `\n${line}${suffix}`;
      continue;
    }
    for (let at = 0; at === 0 || at + overlap < line.length;) {
      passages.push(line.slice(at, at + passageLength) + suffix);
      at += passageLength - overlap;
    }
  }
  return passages;
}
