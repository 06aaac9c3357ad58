import { Unicode11Addon } from '@xterm/addon-unicode11';
import type { TerminalSize } from '../socket';
import { Budget } from './Budget';
import { boundSequences, layoutCost } from './sequences';
import { boundClusters, boundLinks, ignoreSettings } from './storage';
import type { Xterm } from './xterm';

const widest = 1000;
/** Work on one row needs no budget, because one character earns that much. */
const cellsPerCharacter = 1024;
/** A fraction of a second's work, or some thousands of cleared screens. */
const reserve = 32_000_000;
/** xterm gives way to the page only between writes. */
const sliceLength = 4096;

/** The nearest size that is drawn. The largest is more than an 8K display holds. */
export function showableSize({ cols, rows }: TerminalSize): TerminalSize {
  return {
    cols: Math.min(Math.max(cols, 10), widest),
    rows: Math.min(Math.max(rows, 1), 300),
  };
}

/**
 * An xterm addon for output that nobody vouches for. It keeps the terminal's time and memory in
 * proportion to what is written, and sets the widths of characters. The terminal, the player and
 * the transcriber each load it, so they draw the same screen. It needs `allowProposedApi`.
 */
export class ScreenGuard {
  private readonly budget = new Budget(cellsPerCharacter, reserve);
  private terminal: Xterm | undefined;
  /** A recorded size that has yet to be paid for. */
  private dueSize: TerminalSize | undefined;

  activate(terminal: Xterm): void {
    this.terminal = terminal;
    // Otherwise each malformed sequence would go to the console.
    terminal.options.logLevel = 'off';
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = '11';
    boundSequences(terminal, this.budget);
    boundClusters(terminal);
    boundLinks(terminal);
    ignoreSettings(terminal);
    this.guardWrite(terminal);
    guardResize(terminal);
  }

  dispose(): void {
    this.terminal = undefined;
  }

  /** Resizes after what has been written so far. A recording can ask this as often as it likes, so it is paid for. */
  replayResize(size: TerminalSize): void {
    this.terminal?.write('', () => {
      this.dueSize = showableSize(size);
      // About the length of its line in the recording.
      this.earn(20);
    });
  }

  /** Resets the terminal and the budget, after what has been written so far. */
  restart(): void {
    this.terminal?.write('', () => this.budget.earn(Infinity));
    // Cancels a half-written sequence, resets, and shows the cursor.
    this.terminal?.write('\x18\x1bc\x1b[?25h');
  }

  private guardWrite(terminal: Xterm): void {
    const write = terminal.write.bind(terminal);
    // As a recording does, it shows a byte that is not UTF-8. xterm would skip it.
    const decoder = new TextDecoder();
    terminal.write = (data, done) => {
      const text =
        typeof data === 'string'
          ? data
          : decoder.decode(data, { stream: true });
      for (let at = 0; at === 0 || at < text.length; at += sliceLength) {
        const slice = text.slice(at, at + sliceLength);
        write(slice, () => {
          this.earn(slice.length);
          if (at + sliceLength >= text.length) done?.();
        });
      }
    };
  }

  private earn(characters: number): void {
    const { terminal, budget, dueSize } = this;
    budget.earn(characters);
    if (!terminal || !dueSize || !budget.left) return;
    this.dueSize = undefined;
    const { cols, rows } = dueSize;
    if (cols === terminal.cols && rows === terminal.rows) return;

    // A new width rewraps the scrollback too. What cannot be paid for is lost from there, not from the screen.
    const perRow = 2 * Math.max(cols, terminal.cols);
    let moved = Math.max(rows, terminal.rows);
    if (cols !== terminal.cols) {
      trimScrollback(terminal, budget.left / 2 / perRow);
      moved += terminal.buffer.normal.baseY;
    }
    budget.spend(perRow * moved + layoutCost / 4);
    terminal.resize(cols, rows);
  }
}

function guardResize(terminal: Xterm): void {
  const resize = terminal.resize.bind(terminal);
  terminal.resize = (askedCols, askedRows) => {
    const { cols, rows } = showableSize({ cols: askedCols, rows: askedRows });
    // xterm rewraps every row before it drops those that no longer fit.
    const { scrollback = 0 } = terminal.options;
    trimScrollback(terminal, (4 * scrollback * cols) / terminal.cols);
    resize(cols, rows);
  };
  terminal.resize(terminal.cols, terminal.rows);
}

function trimScrollback({ options, buffer }: Xterm, rows: number): void {
  if (buffer.normal.baseY <= rows) return;
  const { scrollback } = options;
  options.scrollback = Math.floor(rows);
  options.scrollback = scrollback;
}
