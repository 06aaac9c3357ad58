import {
  Budget,
  isAlternateScreen,
  ScreenGuard,
  showableSize,
} from '@tower/plugin-breakglass-common/terminal';
import { Terminal } from '@xterm/headless';
import { Blocks, type Block } from './Blocks';
import { EnteredLines, squeezed } from './EnteredLines';
import { FullScreen } from './FullScreen';
import { LineReader, mostUnread } from './LineReader';

export type { Block };
export type CastEvent = [seconds: number, code: string, data: string];

/** The debug image's prompt. Any other of readline's stays in the command, where it tells which program was asked. */
const shellPrompt = /^debug \S{1,253}:.*?[$#]( |$)/;
/** Readline turns this mode on as it prompts, and off as it takes the line. */
const bracketedPaste = 2004;

/** Plays a cast on a terminal with no screen, and reads each line as it is finished. */
export class Transcriber {
  private readonly terminal: Terminal;
  private readonly guard = new ScreenGuard();
  /** In characters of text. Moving the cursor can have the same rows read again and again. */
  private readonly budget = new Budget(64, 2_000_000);
  private readonly reader: LineReader;
  private readonly blocks: Blocks;
  private readonly entered = new EnteredLines();
  private readonly fullScreen = new FullScreen();
  /** Commands that were listed from their echo, and that readline may yet show again. */
  private typedAhead: string[] = [];
  private seconds = 0;
  /** When the last output that has been drawn in full came. */
  private drawnAt = 0;
  private isScreenRead = true;
  private prompting = false;

  constructor(cols: number, rows: number) {
    const terminal = new Terminal({
      ...showableSize({ cols, rows }),
      scrollback: 2 * mostUnread,
      allowProposedApi: true,
    });
    terminal.loadAddon(this.guard);
    this.terminal = terminal;
    this.reader = new LineReader(terminal, this.budget);
    this.blocks = new Blocks(terminal);

    const { parser } = terminal;
    terminal.onLineFeed(() => this.onLineFeed());
    terminal.onScroll(() => this.onScroll());
    for (const final of ['h', 'l'])
      parser.registerCsiHandler({ prefix: '?', final }, modes => {
        new Set(modes).forEach(mode => this.onMode(mode, final === 'h'));
        return false;
      });
    const cut = () => {
      this.blocks.cut(this.seconds);
      return false;
    };
    // Erasing, and moving back to write over a row.
    for (const final of 'JAFHf') parser.registerCsiHandler({ final }, cut);
    parser.registerEscHandler({ final: 'c' }, cut);
  }

  async play(events: CastEvent[]): Promise<Block[]> {
    for (const [seconds, code, data] of events) {
      this.terminal.write('', () => {
        this.seconds = seconds;
        this.budget.earn(String(data).length);
        if (code === 'i') this.onInput(data);
        if (code === 'o') this.isScreenRead = false;
      });
      if (code === 'o')
        this.terminal.write(data, () => (this.drawnAt = seconds));
      if (code === 'r') {
        const [cols, rows] = data.split('x').map(Number);
        this.guard.replayResize({ cols, rows });
      }
    }
    await new Promise<void>(resolve => this.terminal.write('', resolve));
    return this.blocks.take();
  }

  finish(): Block[] {
    if (this.isFullScreen) this.readScreen();
    else this.emit(this.reader.read(0, this.prompting).filter(Boolean));
    this.terminal.dispose();
    return this.blocks.take();
  }

  private get isFullScreen(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  private onInput(keys: string): void {
    if (!this.isFullScreen)
      this.entered.type(keys, this.seconds, this.reader.beforeCursor());
    else if (!this.isScreenRead)
      this.readScreen(this.terminal.buffer.active.cursorY);
  }

  private onLineFeed(): void {
    // At a prompt, readline also moves about with line feeds.
    if (this.isFullScreen || this.prompting) return;
    for (const line of this.reader.read(-1)) {
      const command = this.entered.echoedIn(line);
      if (command) {
        this.blocks.addCommand(this.seconds, line, command);
        if (squeezed(line) === squeezed(command)) this.noteTypedAhead(command);
      } else this.emit([line]);
    }
  }

  private noteTypedAhead(command: string): void {
    if (this.typedAhead.length < mostUnread)
      this.typedAhead.push(squeezed(command));
  }

  private onScroll(): void {
    if (this.isFullScreen || !this.reader.noteScroll()) return;
    this.prompting = false;
    // Otherwise the line feed that is under way reads them.
    if (this.reader.isWrapped) this.readUpTo(0);
  }

  private onMode(mode: unknown, on: boolean): void {
    if (this.isFullScreen) {
      if (!on && isAlternateScreen(mode)) this.readScreen();
    } else if (mode === bracketedPaste && on && !this.prompting) {
      // Output that has no last line break shares the prompt's row, and is no part of the command.
      this.readUpTo(this.terminal.buffer.active.cursorX);
      this.prompting = true;
    } else if (mode === bracketedPaste && !on && this.prompting) {
      this.readPrompt();
      this.prompting = false;
    } else if (on && isAlternateScreen(mode)) {
      this.prompting = false;
      this.blocks.cut(this.seconds);
    }
  }

  private readUpTo(column: number): void {
    const text = this.reader.readUpTo(column);
    if (text) this.blocks.add(this.seconds, text);
  }

  private readPrompt(): void {
    const endsLine = this.terminal.buffer.active.cursorX === 0;
    // Readline ends a line that it takes before it gives the terminal back, and not one that is cancelled.
    const isCancelled =
      !endsLine &&
      (this.entered.isInterrupted || this.reader.beforeCursor().endsWith('^C'));
    const lines = this.reader.read(endsLine ? -1 : 0, true);
    if (!endsLine) this.reader.markRead();
    if (isCancelled) return this.emit(lines);

    // Above the last prompt are lists of completions.
    const prompt = lines.findLastIndex(line => shellPrompt.test(line));
    const entry = this.entered.take(prompt < 0 ? lines : lines.slice(prompt));
    const pasted = entry && entry.lines.length > 1 ? entry : undefined;
    const first =
      prompt >= 0 ? prompt : lines.length - (pasted?.lines.length ?? 1);
    const shown = lines.splice(Math.max(first, 0));
    this.emit(lines);

    if (pasted && (!pasted.isEdited || shown.length < pasted.lines.length))
      return this.listPaste(pasted.lines, shown);
    // Any further line that nobody typed came from a job in the background.
    return shown.forEach((line, index) =>
      index < (pasted?.lines.length ?? 1) || this.entered.wasTyped(line)
        ? this.list(line, !entry)
        : this.emit([line]),
    );
  }

  /** Readline draws a paste that is taller than the screen over itself, so only the keys hold all of it. */
  private listPaste(pasted: string[], shown: string[]): void {
    const [prompt = ''] = shellPrompt.exec(shown[0] ?? '') ?? [];
    pasted.forEach((line, index) => this.list(index ? line : prompt + line));
    const listed = new Set(pasted.map(squeezed));
    this.emit(
      shown.filter(
        line => !listed.has(squeezed(line.replace(shellPrompt, ''))),
      ),
    );
  }

  private list(line: string, mayBeListed = false): void {
    const command = line.replace(shellPrompt, '').trim();
    const ahead = mayBeListed ? this.typedAhead.indexOf(squeezed(command)) : -1;
    this.typedAhead.splice(0, ahead < 0 ? Infinity : ahead + 1);
    if (command && ahead < 0)
      this.blocks.addCommand(this.seconds, line, command);
    else this.emit([line]);
  }

  private readScreen(cursor?: number): void {
    const screen = this.reader.screen();
    if (!screen) return;
    this.isScreenRead = true;
    for (const { seconds, rows } of this.fullScreen.read(
      screen,
      this.drawnAt,
      cursor,
    )) {
      this.blocks.cut(seconds);
      this.blocks.addLines(seconds, rows);
    }
    this.blocks.cut(this.seconds);
  }

  private emit(lines: string[]): void {
    this.blocks.addLines(this.seconds, lines);
  }
}
