import type { Budget } from '@tower/plugin-breakglass-common/terminal';
import type { IMarker, Terminal } from '@xterm/headless';

/** Rows are read before this many have scrolled by, so that none is lost from the scrollback. */
export const mostUnread = 500;
/** Looking at an empty cell costs this much of a character. */
const blankCost = 1 / 16;

/** Reads text off a terminal, each row once. It gives nothing while its budget is spent. */
export class LineReader {
  /** The first row that has not been read, where that is not simply the start of the cursor's line. */
  private unread: { marker?: IMarker; alreadyRead: string } | undefined;
  private scrolled = 0;

  constructor(
    private readonly terminal: Terminal,
    private readonly budget: Budget,
  ) {}

  /** Whether the cursor's row goes on from the one above. */
  get isWrapped(): boolean {
    return this.wraps(this.row);
  }

  /** Answers whether it is time to read. */
  noteScroll(): boolean {
    return ++this.scrolled >= mostUnread;
  }

  beforeCursor(): string {
    return this.textOf(this.row, this.terminal.buffer.active.cursorX);
  }

  screen(): string[] | undefined {
    if (!this.budget.left) return undefined;
    return Array.from({ length: this.terminal.rows }, (_, row) =>
      this.paidTextOf(row).trimEnd(),
    );
  }

  /** The unread lines, down to the row at `offset` from the cursor's, with wrapped rows joined. */
  read(offset: number, isPrompt = false, lastColumn?: number): string[] {
    const last = this.row + offset;
    const { marker, alreadyRead = '' } = this.unread ?? {};
    let first = marker?.line ?? last;
    // Clearing the screen disposes of a marker, and the prompt is drawn again at the top.
    if (marker?.isDisposed) first = this.terminal.buffer.active.baseY;
    marker?.dispose();
    this.unread = undefined;
    this.scrolled = 0;
    if (!this.budget.left) return [];
    while (!marker && first > 0 && this.wraps(first)) first--;

    const lines: string[] = [];
    let wasFull = false;
    for (let row = first; row <= last; row++) {
      const text = this.paidTextOf(row, row === last ? lastColumn : undefined);
      // Readline's own line feeds make a terminal forget that a row wrapped.
      const continues = this.wraps(row) || wasFull;
      if (row === first && text.startsWith(alreadyRead))
        lines.push(text.slice(alreadyRead.length));
      else if (row > first && continues) lines[lines.length - 1] += text;
      else lines.push(text);
      wasFull = isPrompt && text.length >= this.terminal.cols;
    }
    return lines;
  }

  /** The unread text before this column of the cursor's row. The next read goes on from there. */
  readUpTo(column: number): string {
    const text = this.read(0, false, column).join('\n');
    this.markRead(column);
    return text;
  }

  markRead(column?: number): void {
    this.unread = {
      marker: this.terminal.registerMarker(0),
      alreadyRead: this.textOf(this.row, column),
    };
  }

  private get row(): number {
    const { baseY, cursorY } = this.terminal.buffer.active;
    return baseY + cursorY;
  }

  private wraps(row: number): boolean {
    return this.terminal.buffer.active.getLine(row)?.isWrapped ?? false;
  }

  private textOf(row: number, end?: number): string {
    const line = this.terminal.buffer.active.getLine(row);
    return line?.translateToString(true, 0, end) ?? '';
  }

  private paidTextOf(row: number, end?: number): string {
    const text = this.textOf(row, end);
    this.budget.spend(text.length + this.terminal.cols * blankCost);
    return text;
  }
}
