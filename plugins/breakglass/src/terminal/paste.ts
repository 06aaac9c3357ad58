import type { Terminal } from '@xterm/xterm';

/**
 * Pastes text alone. xterm would pass control characters on, and an escape or a Ctrl+C among them
 * ends the paste's brackets, so that the shell runs the rest with no Enter. Answers how to stop.
 */
export function pasteTextOnly(element: HTMLElement, screen: Terminal) {
  function paste(event: ClipboardEvent) {
    event.preventDefault();
    event.stopPropagation();
    const text = event.clipboardData?.getData('text/plain');
    if (text) screen.paste(text.replace(/[^\P{Cc}\t\n\r]/gu, ''));
  }
  element.addEventListener('paste', paste, { capture: true });
  return () => element.removeEventListener('paste', paste, { capture: true });
}
