/* eslint-disable no-control-regex -- Control characters are the subject. */
// https://invisible-island.net/xterm/ctlseqs/ctlseqs.html

/** By prefix, intermediates and final: those that move the cursor, edit the screen or style text. */
const drawing = new Set([
  ...'@ABCDEFGHIJKLMPSTXZ`abdefgmrsu',
  ...['?J', '?K', ' q', '!p'],
]);
/** The terminal answers these as if it were typing. */
const queries = /^\x1b\[(>?0?c|[56]n)$/;
/** Cursor keys, wrapping, the cursor, the mouse, the other screen and pasting. */
const privateModes = new Set(
  '1 7 12 25 45 47 66 1000 1002 1003 1004 1006 1047 1048 1049 2004 2026'.split(
    ' ',
  ),
);
const shortSequences = /^\x1b([78DEHMc=>]|[()][0B])$/;

const token = new RegExp(
  [
    /(?<text>[^\x00-\x1f\x7f-\x9f]+|\r\n|[\x07-\x09\x0b-\x0f])/,
    /\x1b\[(?<prefix>[<=>?]?)(?<list>[\d;:]{0,120})(?<name>[ -/]{0,2}[@-~])/,
    /(?<opens>\x1b[\]PX^_])/,
    /(?<unfinished>\x1b(?:\[[<=>?]?[\d;:]{0,120})?[ -/]{0,2}$)/,
    /\x1b[ -/]{0,2}[0-~]/,
    /[^]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'y',
);
const stringEnd = /[\x07\x18\x1a\x1b\x9c]/g;

/**
 * Lets a pod draw on the user's own terminal, and no more. Terminals differ in what else they obey, so only what is
 * listed passes: no clipboard, title, palette, link, image, window or file. It answers whole sequences only.
 */
export class EscapeFilter {
  isOnAlternateScreen = false;

  private readonly decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  private unfinished = '';
  /** Within an OSC, DCS or the like, all of which is dropped. */
  private isInString = false;

  /** A replay's queries were answered when they were asked. */
  filter(bytes: Uint8Array, isReplay = false): string {
    const text = this.unfinished + this.decoder.decode(bytes, { stream: true });
    this.unfinished = '';
    let passed = '';
    for (let at = 0; at < text.length;) {
      if (this.isInString) {
        stringEnd.lastIndex = at;
        const end = stringEnd.exec(text);
        if (!end) break;
        this.isInString = false;
        at = end.index + (end[0] === '\x1b' ? 0 : 1);
      } else {
        token.lastIndex = at;
        const found = token.exec(text)!;
        at = token.lastIndex;
        passed += this.judge(found[0], found.groups!, isReplay);
      }
    }
    return passed;
  }

  private judge(
    whole: string,
    parts: Partial<Record<string, string>>,
    isReplay: boolean,
  ): string {
    const { text, prefix = '', list = '', name, opens, unfinished } = parts;
    if (text) return text;
    // Node's raw mode still adds a carriage return to a line feed, but not to an index.
    if (whole === '\n') return '\x1bD';
    if (opens) this.isInString = true;
    if (unfinished) this.unfinished = unfinished;
    if (whole === '\x1bc') this.isOnAlternateScreen = false;
    if (!name) return shortSequences.test(whole) ? whole : '';

    if (queries.test(whole)) return isReplay ? '' : whole;
    if (name === 'h' || name === 'l') return this.setModes(prefix, list, name);
    // With more, a T tracks the mouse, and hangs xterm.
    if (!drawing.has(prefix + name) || (name === 'T' && /\D/.test(list)))
      return '';
    return `\x1b[${prefix}${list.replace(/\d{5,}/g, '9999')}${name}`;
  }

  private setModes(prefix: string, list: string, name: string): string {
    const insert = '4';
    const modes = list
      .split(';')
      .filter(mode =>
        prefix === '?' ? privateModes.has(mode) : !prefix && mode === insert,
      );
    if (modes.some(mode => ['47', '1047', '1049'].includes(mode)))
      this.isOnAlternateScreen = name === 'h';
    return modes.length > 0 ? `\x1b[${prefix}${modes.join(';')}${name}` : '';
  }

  /** Undoes all that it may have let through. */
  get restoration(): string {
    return [
      this.isOnAlternateScreen ? '\x1b[?1049l' : '',
      // To reset the scrolling region also moves the cursor.
      '\x1b7\x1b[r\x1b8',
      '\x1b[?1;12;45;66;1000;1002;1003;1004;1006;2004;2026l\x1b[?7;25h',
      '\x1b[4l\x1b>\x1b(B\x0f\x1b[0 q\x1b[0m',
    ].join('');
  }
}
