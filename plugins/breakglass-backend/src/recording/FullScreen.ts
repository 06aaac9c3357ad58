const mostRemembered = 10_000;

/** Rows, and a time at which they were on the screen. */
export interface Rows {
  seconds: number;
  rows: string[];
}

/** Picks from the screens of a full-screen program the rows that it has not shown before. */
export class FullScreen {
  private seen = new Set<string>();
  /** The cursor's row, which is held back for as long as it is being typed. */
  private draft: { index: number; text: string; seconds: number } | undefined;

  /** With no cursor, this is the program's last screen. */
  read(screen: string[], seconds: number, cursor?: number): Rows[] {
    const { draft } = this;
    const found: Rows[] = [];
    if (draft && !isEdit(draft.text, screen[draft.index] ?? ''))
      found.push({ seconds: draft.seconds, rows: this.unseen([draft.text]) });
    const others = screen.filter((_, index) => index !== cursor);
    found.push({ seconds, rows: this.unseen(others) });

    this.draft =
      cursor === undefined
        ? undefined
        : { index: cursor, text: screen[cursor], seconds };
    if (cursor === undefined) this.seen.clear();
    else if (this.seen.size > mostRemembered) this.seen = new Set(others);
    return found;
  }

  private unseen(rows: string[]): string[] {
    const fresh = rows.filter(row => row && !this.seen.has(row));
    for (const row of fresh) this.seen.add(row);
    return fresh;
  }
}

/** Whether text was only put in at one place, or a character was rubbed out. */
function isEdit(before: string, after: string): boolean {
  const most = Math.min(before.length, after.length);
  let start = 0;
  while (start < most && before[start] === after[start]) start++;
  let end = 0;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end))
    end++;
  const removed = before.slice(start, before.length - end).trim();
  return removed.length <= (after.length < before.length ? 2 : 0);
}
