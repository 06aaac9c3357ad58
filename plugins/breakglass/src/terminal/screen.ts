import type { TerminalSize } from '@tower/plugin-breakglass-common/internal';
import {
  ScreenGuard,
  showableSize,
} from '@tower/plugin-breakglass-common/terminal';
import { Terminal, type ITerminalOptions } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';

export const fontSize = 14;
/** With no room between the rows, some fonts lose their underscores. */
const lineHeight = 1.1;
/** Of a row, in font sizes. */
export const cellHeight = 1.17 * lineHeight;

/** Dark in both of the portal's themes, since programs choose their colours for a dark screen. */
const theme = {
  background: '#14171c',
  foreground: '#e3e6ea',
  cursor: '#e3e6ea',
  selectionBackground: '#35507a',
  red: '#f47067',
  green: '#6bc46d',
  yellow: '#daaa3f',
  blue: '#6cb6ff',
  magenta: '#dcbdfb',
  cyan: '#56d4dd',
  brightBlack: '#808a96',
  brightRed: '#ff938a',
  brightBlue: '#96d0ff',
};

export type Screen = Terminal & { guard: ScreenGuard };

/**
 * An xterm for bytes that nobody vouches for, in the terminal and the player alike. xterm lets them
 * reach the clipboard (OSC 52), the title or the window only through an addon, a listener or
 * `windowOptions`: add none. It offers only http and https links, which go to `onLink` unopened.
 */
export function openScreen(
  element: HTMLElement,
  onLink: (url: URL) => void,
  options: ITerminalOptions,
): Screen {
  const screen = new Terminal({
    // For the guard and the search's highlights.
    allowProposedApi: true,
    fontFamily:
      "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', 'Liberation Mono', monospace",
    fontSize,
    lineHeight,
    theme,
    // WCAG's AA. Text is lightened or darkened against whatever background a program gives it.
    minimumContrastRatio: 4.5,
    disableStdin: true,
    macOptionClickForcesSelection: true,
    linkHandler: { activate: (_event, address) => onLink(new URL(address)) },
    ...options,
  });
  const guard = new ScreenGuard();
  screen.loadAddon(guard);
  screen.open(element);
  return Object.assign(screen, { guard });
}

/** About the size that a terminal this wide will have, for the shell to start with before one exists. */
export function estimateSize(width: number): TerminalSize {
  const cells = (room: number, cell: number) =>
    Math.min(Math.max(Math.floor(room / cell), 10), 500);
  return showableSize({
    cols: cells(width - 32, fontSize * 0.6),
    rows: cells(window.innerHeight - 250, fontSize * cellHeight),
  });
}
