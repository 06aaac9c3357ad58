// What the guards use of xterm.js. Its public API can drop an escape sequence and cannot change
// one, so they also reach inside. That is why the packages pin its exact version.
import type { TerminalSize } from '../socket';

export interface SequenceId {
  prefix?: string;
  intermediates?: string;
  final: string;
}

/** What `@xterm/xterm` and `@xterm/headless` have in common. */
export interface Xterm extends Readonly<TerminalSize> {
  options: {
    scrollback?: number;
    cursorBlink?: boolean;
    convertEol?: boolean;
    logLevel?: string;
  };
  readonly modes: { readonly insertMode: boolean };
  readonly buffer: { readonly active: Buffer; readonly normal: Buffer };
  readonly unicode: { activeVersion: string };
  readonly parser: {
    registerEscHandler(id: SequenceId, isHandled: () => boolean): unknown;
    registerOscHandler(
      code: number,
      isHandled: (text: string) => boolean,
    ): unknown;
  };
  write(data: string | Uint8Array, done?: () => void): void;
  resize(cols: number, rows: number): void;
  loadAddon(addon: { activate(terminal: never): void; dispose(): void }): void;
}

interface Buffer {
  readonly type: 'normal' | 'alternate';
  readonly cursorX: number;
  readonly cursorY: number;
  readonly baseY: number;
  getLine(
    row: number,
  ): { getCell(column: number): Cell | undefined } | undefined;
}

interface Cell {
  getChars(): string;
  getWidth(): number;
}

/** The parser's own copy, which the next handler reads. It goes on past `length`. */
export interface Parameters {
  params: Int32Array;
  length: number;
}

export interface Row {
  getString(column: number): string;
  addCodepointToCell(column: number, codePoint: number, width: number): void;
}

interface Internals {
  registerCsiHandler(
    id: SequenceId,
    isHandled: (parameters: Parameters) => boolean,
  ): unknown;
  buffer: { lines: { get(row: number): Row } };
  _oscLinkService: {
    registerLink(link: { uri: string }): number;
    addLineToLink(id: number, row: number): void;
    getLinkData(id: number): { uri: string } | undefined;
  };
}

export function internalsOf(terminal: Xterm): Internals {
  const { _core: core } = terminal as Xterm & { _core: Internals };
  return core;
}
