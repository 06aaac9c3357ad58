import {
  TerminalConnection,
  type ConnectionPorts,
} from '@tower/plugin-breakglass-common/internal';
import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import type { Terminal } from '@xterm/xterm';
import { pasteTextOnly } from './paste';
import { openScreen } from './screen';
import { isMac, shortcutOf } from './shortcuts';
import { watchSize } from './watchSize';

const fewestColumns = 20;

export interface MountedTerminal {
  screen: Terminal;
  search: SearchAddon;
  connection: TerminalConnection;
  dispose(): void;
}

interface TerminalEvents extends Pick<ConnectionPorts, 'address' | 'onState'> {
  onLink(url: URL): void;
  onSearch(): void;
}

/** Joins an xterm in `element` to a session's socket. */
export function mountTerminal(
  element: HTMLElement,
  events: TerminalEvents,
): MountedTerminal {
  const screen = openScreen(element, events.onLink, {
    scrollback: 10_000,
    cursorBlink: true,
    // The connection must hear even of the keys that it cannot send.
    disableStdin: false,
  });
  const fit = new FitAddon();
  const search = new SearchAddon();
  screen.loadAddon(fit);
  screen.loadAddon(search);

  const connection = new TerminalConnection({
    address: events.address,
    open: ({ url, protocols }) => new WebSocket(url, protocols),
    write: (bytes, done) => screen.write(bytes, done),
    replayResize: ({ cols, rows }) =>
      screen.write('', () => screen.resize(cols, rows)),
    fit(maxSize) {
      const room = fit.proposeDimensions();
      // A hidden element has no room. One that is squeezed for a moment would have the shell wrap its prompt over its output.
      if (room && room.cols >= fewestColumns && room.rows)
        screen.resize(
          Math.min(room.cols, maxSize),
          Math.min(room.rows, maxSize),
        );
      return { cols: screen.cols, rows: screen.rows };
    },
    onState: events.onState,
  });

  const encoder = new TextEncoder();
  screen.onData(text => connection.send(encoder.encode(text)));
  screen.onBinary(text =>
    connection.send(Uint8Array.from(text, byte => byte.charCodeAt(0))),
  );
  screen.attachCustomKeyEventHandler(event => {
    const shortcut = shortcutOf(event, {
      mac: isMac,
      hasSelection: screen.hasSelection(),
    });
    if (
      event.type === 'keydown' &&
      (shortcut === 'copy' || shortcut === 'search')
    ) {
      event.preventDefault();
      if (shortcut === 'copy') copySelection(screen);
      else events.onSearch();
    }
    return shortcut === undefined;
  });

  const stopPasting = pasteTextOnly(element, screen);
  const stopWatching = watchSize(element, () => connection.resize());
  connection.connect();

  return {
    screen,
    search,
    connection,
    dispose() {
      stopPasting();
      stopWatching();
      connection.close();
      screen.dispose();
    },
  };
}

function copySelection(screen: Terminal): void {
  // xterm answers the copy event. navigator.clipboard is absent on plain HTTP.
  document.execCommand('copy');
  // So that the next Ctrl+C interrupts.
  screen.clearSelection();
}
