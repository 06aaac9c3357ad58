/** What was typed up to an Enter. A paste can give it several lines. */
interface Entry {
  lines: string[];
  /** Those that are not blank, squeezed, and the first of them. */
  texts: Set<string>;
  first: string;
  /** It had keys, such as Tab or Up, whose effect only the screen tells. */
  isEdited: boolean;
  /** What stood before the cursor at its first key. */
  prompt: string;
  /** Whether anything had appeared after that by the time of Enter. */
  hasAppeared: boolean;
  /** Where an echo may come, other than after a prompt. */
  echo?: 'next' | 'alone';
}

/** An escape sequence, or a character. */
// eslint-disable-next-line no-control-regex
const key = /\x1b\[[0-?]*[ -/]*[@-~]|\x1bO[A-Z]|[^]/gu;
/** The terminal's own reports: its cursor, its kind, its focus. */
// eslint-disable-next-line no-control-regex
const report = /^\x1b\[(.*[Rcn]|[IO])$/;
const promptEnd = /[$#%>)]$/;
const longestEntry = 256 * 1024;
const mostRemembered = 10_000;
/** How many lines with no echo may come before one that has. */
const lookAhead = 16;
const echoSeconds = 0.5;
const typeAheadSeconds = 2;

/** A tab is echoed as spaces. */
export const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();

function afterPrompt(line: string, text: string): boolean {
  const at = line.length - text.length;
  return (
    line[at - 1] === ' ' && promptEnd.test(line[at - 2]) && line.endsWith(text)
  );
}

/**
 * Follows the keys, and pairs each entered line with its echo. A line is a command only if it has
 * both: a password has no echo, and output has no keys.
 */
export class EnteredLines {
  private typed: string[] = [];
  private start: { prompt: string; seconds: number } | undefined;
  private isEdited = false;
  private isPasting = false;
  private lastKeyAt = 0;
  private waiting: Entry[] = [];
  private readonly history = new Set<string>();
  /** Whether the last key was Ctrl+C. */
  isInterrupted = false;

  /** `beforeCursor` is the text of the cursor's row up to it. */
  type(keys: string, seconds: number, beforeCursor: string): void {
    if (seconds - this.lastKeyAt > typeAheadSeconds) this.waiting = [];
    this.lastKeyAt = seconds;
    const shown = squeezed(beforeCursor);
    for (const [each] of keys.matchAll(key)) {
      if (report.test(each)) continue;
      this.start ??= { prompt: shown, seconds };
      this.isInterrupted = each === '\x03';
      if (each !== '\r' && each !== '\n') this.edit(each);
      else if (this.isPasting) this.append('\n');
      else this.enter(this.start, shown, seconds);
    }
  }

  /** The command in a line that was finished outside readline, if it echoes one. */
  echoedIn(line: string): string | undefined {
    if (this.waiting.length === 0) return undefined;
    const shown = squeezed(line);
    const near = this.waiting.slice(0, lookAhead);
    const found = near.map(entry => this.commandOf(entry, shown));
    for (const entry of near) if (entry.echo === 'next') entry.echo = undefined;
    const index = found.findIndex(Boolean);
    if (index < 0) return undefined;
    this.waiting.splice(0, index + 1);
    // The kernel echoes all of a burst at once, and only its first line follows the prompt.
    for (const entry of this.waiting.slice(0, lookAhead)) entry.echo = 'alone';
    return found[index];
  }

  /** Takes the entry that readline accepted, given the lines that it showed. */
  take(shown: string[]): Pick<Entry, 'lines' | 'isEdited'> | undefined {
    const lines = shown.map(squeezed);
    const near = this.waiting.slice(0, lookAhead);
    const index = near.findIndex(({ texts, first }) =>
      lines.some(line => texts.has(line) || afterPrompt(line, first)),
    );
    for (const entry of near) entry.echo = undefined;
    if (index >= 0) return this.waiting.splice(0, index + 1).at(-1);
    if (near[0]?.isEdited) this.waiting.shift();
    return undefined;
  }

  wasTyped(line: string): boolean {
    return this.history.has(squeezed(line));
  }

  private edit(pressed: string): void {
    const { typed } = this;
    switch (pressed) {
      case '\x1b[200~':
      case '\x1b[201~':
        this.isPasting = pressed === '\x1b[200~';
        return;
      case '\x7f':
      case '\b':
        typed.pop();
        return;
      case '\x15':
        typed.length = 0;
        return;
      case '\x17':
        while (typed.at(-1) === ' ') typed.pop();
        while (typed.length > 0 && typed.at(-1) !== ' ') typed.pop();
        return;
      case '\x03':
        this.isPasting = false;
        this.clear();
        return;
      default:
        if (pressed >= ' ' || pressed === '\t') this.append(pressed);
        if (pressed < ' ' && !this.isPasting) this.isEdited = true;
    }
  }

  private append(character: string): void {
    if (this.typed.length < longestEntry) this.typed.push(character);
  }

  private enter(
    start: { prompt: string; seconds: number },
    shown: string,
    seconds: number,
  ): void {
    const lines = this.typed.join('').split('\n');
    const { isEdited } = this;
    const { prompt } = start;
    const hasAppeared = shown !== prompt;
    // Typed in the dark. If the same text is printed next, that is output.
    const isHidden = !hasAppeared && seconds - start.seconds > echoSeconds;
    this.clear();
    const texts = new Set(lines.map(squeezed).filter(Boolean));
    const [first = ''] = texts;
    const entry = { lines, texts, first, isEdited, prompt, hasAppeared };
    if ((first || isEdited) && this.waiting.length < mostRemembered)
      this.waiting.push({ ...entry, echo: isHidden ? undefined : 'next' });
    if (this.history.size > mostRemembered) this.history.clear();
    for (const text of texts) this.history.add(text);
  }

  private clear(): void {
    this.typed = [];
    this.start = undefined;
    this.isEdited = false;
  }

  /** It leaves the prompt out, since nothing tells a prompt from output that shares its row. */
  private commandOf(entry: Entry, shown: string): string | undefined {
    const { first, prompt, echo } = entry;
    const before = shown.slice(0, -first.length).trimEnd();
    const isInPlace = prompt ? before.endsWith(prompt) : !before;
    const isExpected =
      (echo === 'next' && isInPlace) || (echo === 'alone' && !before);
    const isEcho = isExpected && first && shown.endsWith(first);
    if (isEcho || afterPrompt(shown, first)) return first;
    if (!entry.isEdited || echo !== 'next') return undefined;
    if (!promptEnd.test(prompt) || !shown.startsWith(prompt)) return undefined;
    const edited = shown.slice(prompt.length).trim();
    return entry.hasAppeared || this.wasTyped(edited) ? edited : undefined;
  }
}
