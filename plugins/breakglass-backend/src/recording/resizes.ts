import type {
  Resize,
  TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import type { Entry } from './entries';

/** Bounds a session's memory. What was printed before these has long left the screen. */
export const mostResizes = 5000;

export function resizeData({ cols, rows }: TerminalSize): Buffer {
  return Buffer.from(`${cols}x${rows}`);
}

/** The resizes among entries that follow `printed` bytes of output. */
export function resizesIn(entries: Entry[], printed: number): Resize[] {
  const resizes: Resize[] = [];
  let offset = printed;
  for (const { kind, data } of entries) {
    if (kind === 'o') offset += data.length;
    if (kind !== 'r') continue;
    const [cols, rows] = data.toString().split('x').map(Number);
    resizes.push({ offset, cols, rows });
  }
  return resizes;
}
