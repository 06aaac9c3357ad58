import type { Terminal } from '@xterm/xterm';

/** Selects the last line that holds the text, and brings it into view. Answers whether there is one. */
export function showLine(screen: Terminal, text: string): boolean {
  const { active } = screen.buffer;
  // A tab, or a wide character at the edge, leaves spaces that the text may not have.
  const bare = (some: string) => some.replace(/\s/g, '');
  const wanted = bare(text);
  let rows: string[] = [];
  for (let row = active.length - 1; row >= 0; row--) {
    const line = active.getLine(row)!;
    rows.push(bare(line.translateToString(true)));
    if (line.isWrapped && row > 0) continue;
    const at = rows.reverse().join('').indexOf(wanted);
    if (at >= 0) {
      const first = row + rowAt(rows, at);
      const last = row + rowAt(rows, at + wanted.length - 1);
      if (first < active.viewportY || last >= active.viewportY + screen.rows)
        screen.scrollToLine(Math.max(first - Math.floor(screen.rows / 2), 0));
      screen.selectLines(first, last);
      scrollPageTo(screen, first);
      return true;
    }
    rows = [];
  }
  return false;
}

export function showCursor(screen: Terminal): void {
  const { baseY, cursorY } = screen.buffer.active;
  screen.scrollToBottom();
  scrollPageTo(screen, baseY + cursorY);
}

function rowAt(rows: string[], offset: number): number {
  let end = 0;
  return rows.findIndex(row => (end += row.length) > offset);
}

function scrollPageTo(screen: Terminal, row: number): void {
  // The whole screen if it fits, so that the line has what led to it.
  screen.element?.scrollIntoView({ block: 'nearest', inline: 'start' });
  const drawn = screen.element?.querySelector('.xterm-rows')?.children;
  drawn?.[row - screen.buffer.active.viewportY]?.scrollIntoView({
    block: 'nearest',
    inline: 'start',
  });
}
