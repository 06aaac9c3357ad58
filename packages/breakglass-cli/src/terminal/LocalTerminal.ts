import type { TerminalSize } from '@tower/plugin-breakglass-common/internal';
import { writeSync } from 'node:fs';
import { plain } from '../output';
import { EscapeFilter } from './EscapeFilter';

const { stdin, stdout } = process;
const titles = { push: '\x1b[22;2t', pop: '\x1b[23;2t' };

export function assertTerminal(): void {
  if (!stdin.isTTY || !stdout.isTTY)
    throw new Error(
      'A shell needs a terminal. For a script or a pipe, use: breakglass run',
    );
}

export function terminalSize(most = 1000): TerminalSize {
  return {
    cols: Math.min(stdout.columns || 80, most),
    rows: Math.min(stdout.rows || 24, most),
  };
}

/** The user's own terminal, in raw mode until it is restored or the process ends. */
export class LocalTerminal {
  private readonly filter = new EscapeFilter();
  private isTaken = true;
  private title: string | undefined;

  constructor() {
    process.on('exit', this.restore);
    stdin.setRawMode(true);
  }

  /** What the pod printed. */
  write(bytes: Uint8Array, done: () => void, isReplay: boolean): void {
    if (this.isTaken)
      stdout.write(this.filter.filter(bytes, isReplay), () => done());
  }

  setTitle(text: string): void {
    // Linux's console would print it.
    if (!this.isTaken || /^(linux|dumb|vt)/.test(process.env.TERM ?? ''))
      return;
    if (text === this.title) return;
    stdout.write(`${this.title ? '' : titles.push}\x1b]2;${plain(text)}\x07`);
    this.title = text;
  }

  /** Answers whether it covers a part of a program's screen, which then needs to be drawn again. */
  notify(text: string): boolean {
    if (!this.isTaken) return false;
    const line = `breakglass: ${plain(text)}`;
    const covers = this.filter.isOnAlternateScreen;
    stdout.write(
      covers
        ? `\x1b7\x1b[H\x1b[0;7m\x1b[K${line.slice(0, terminalSize().cols)}\x1b[0m\x1b8`
        : `\r\n\x1b[0;7m${line}\x1b[0m\r\n`,
    );
    return covers;
  }

  readonly restore = (): void => {
    if (!this.isTaken) return;
    this.isTaken = false;
    process.off('exit', this.restore);
    try {
      const title = this.title ? `\x1b]2;\x07${titles.pop}` : '';
      writeSync(stdout.fd, `${this.filter.restoration}${title}\r\n`);
      stdin.setRawMode(false).pause();
    } catch {
      // The terminal has gone.
    }
  };
}
