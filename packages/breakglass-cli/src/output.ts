/** Of the commands that check something. */
export const exitCodes = { passed: 0, failed: 1, incomplete: 2 } as const;
export type Verdict = keyof typeof exitCodes;

/** Words from outside must not steer the terminal. */
export const plain = (text: string) => text.replace(/\p{C}+/gu, ' ');

/** A line for the user, apart from a command's results. */
export function say(text: string): void {
  showStatus('');
  process.stderr.write(`${plain(text)}\n`);
}

let isStatusShown = false;

/** A line that the next one replaces. Only a terminal gets it. */
export function showStatus(text: string): void {
  const { stderr } = process;
  if (!stderr.isTTY || (!text && !isStatusShown)) return;
  isStatusShown = text !== '';
  stderr.write(`\r\x1b[K${plain(text).slice(0, (stderr.columns || 80) - 1)}`);
}

export function printTable(rows: string[][]): void {
  const cells = rows.map(row => row.map(plain));
  const widths = cells[0].map((_, column) =>
    cells.reduce((most, row) => Math.max(most, row[column].length), 0),
  );
  for (const row of cells) {
    const line = row.map((cell, column) => cell.padEnd(widths[column]));
    process.stdout.write(`${line.join('   ').trimEnd()}\n`);
  }
}

/** As `4:07`. */
export function formatClock(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

/** JSON leaves C1 controls as they are, and a terminal obeys them. */
export function printJson(value: unknown): void {
  const text = JSON.stringify(value, undefined, 2).replace(
    /[\x7f-\x9f]/g,
    found => `\\u00${found.charCodeAt(0).toString(16)}`,
  );
  process.stdout.write(`${text}\n`);
}
