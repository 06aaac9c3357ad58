import type { Keystroke } from './parseSegment';

/** Text as it was typed, or the name of a key that prints none. */
export type Typed = { text: string } | { key: string };

export interface TypedLine {
  time: number;
  typed: Typed[];
}

const names: Record<string, string> = {
  '\r': 'Enter',
  '\t': 'Tab',
  '\x7f': 'Backspace',
  '\x1b': 'Esc',
  '\x1b[A': 'Up',
  '\x1b[B': 'Down',
  '\x1b[C': 'Right',
  '\x1b[D': 'Left',
  '\x1b[H': 'Home',
  '\x1b[F': 'End',
  '\x1b[3~': 'Delete',
  '\x1b[5~': 'Page Up',
  '\x1b[6~': 'Page Down',
  '\x1b[200~': 'Paste',
  '\x1b[201~': 'End of paste',
};

/** An escape sequence, a character that is invisible or reorders its neighbours, or a run of plain text. */
const token =
  // eslint-disable-next-line no-control-regex
  /(\x1b\[[0-?]{0,32}[ -/]{0,2}[@-~]|\x1bO[A-Z]|\p{C})|\P{C}{1,500}/gu;
/** The list shows a number of lines at a time, so a line must be bounded too. A named key counts as ten. */
const longestLine = 2000;

/** Groups keystrokes into lines, each ended by Enter, by Ctrl+C or by its length. */
export function typedLines(keystrokes: Keystroke[]): TypedLine[] {
  const lines: TypedLine[] = [];
  let open: Typed[] | undefined;
  let length = 0;
  for (const { time, keys } of keystrokes) {
    for (const [text, special] of keys.matchAll(token)) {
      if (!open) lines.push({ time, typed: (open = []) });
      const last = open.at(-1);
      if (special) open.push({ key: nameOf(special) });
      else if (last && 'text' in last) last.text += text;
      else open.push({ text });
      length += special ? 10 : text.length;
      if (['\r', '\n', '\x03'].includes(text) || length >= longestLine) {
        open = undefined;
        length = 0;
      }
    }
  }
  return lines;
}

function nameOf(sequence: string): string {
  // Full-screen programs switch the arrow keys to this other form.
  const name = names[sequence.replace('\x1bO', '\x1b[')];
  if (name) return name;
  if (sequence.startsWith('\x1b')) return `Esc ${sequence.slice(1)}`;
  const code = sequence.codePointAt(0)!;
  return code < 0x20
    ? `Ctrl+${String.fromCharCode(code + 0x40)}`
    : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
}
