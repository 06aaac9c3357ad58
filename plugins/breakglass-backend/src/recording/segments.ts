import type {
  Segment,
  TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { ActivityCounter } from '@tower/plugin-breakglass-node/internal';
import { createHash } from 'node:crypto';

/** A segment ends with the line that takes it to this size. */
export const segmentBytes = 256 * 1024;

// Inside an event's text every quote is escaped, so these match only a line's own fields.
const eventTime = /^\[([\d.]+),/;
const resizeCode = ',"r","';

/** Cuts a cast into the manifest's segments. Each chunk must be whole lines. */
export class Segmenter {
  /** The time of the last event. */
  seconds = 0;
  private readonly done: Segment[] = [];
  private open: Omit<Segment, 'sha256'> | undefined;
  private hash = createHash('sha256');
  private activity = new ActivityCounter();
  private offset = 0;

  constructor(private size: TerminalSize) {}

  push(chunk: Buffer): void {
    for (let rest = chunk; rest.length > 0;) {
      const { offset, size } = this;
      this.open ??= { offset, bytes: 0, seconds: timeAt(rest, 0), ...size };
      const cut = rest.indexOf('\n', segmentBytes - this.open.bytes - 1) + 1;
      const lines = cut > 0 ? rest.subarray(0, cut) : rest;
      rest = rest.subarray(lines.length);

      this.hash.update(lines);
      this.activity.push(lines);
      this.open.bytes += lines.length;
      this.offset += lines.length;
      this.seconds = timeAt(lines, lines.lastIndexOf('\n', -2) + 1);
      this.noteResize(lines);
      if (cut > 0) this.close();
    }
  }

  finish(): Segment[] {
    this.close();
    return this.done;
  }

  private noteResize(lines: Buffer): void {
    const at = lines.lastIndexOf(resizeCode);
    if (at < 0) return;
    const start = at + resizeCode.length;
    const [cols, rows] = lines
      .toString('latin1', start, lines.indexOf('"', start))
      .split('x')
      .map(Number);
    this.size = { cols, rows };
  }

  private close(): void {
    if (!this.open) return;
    const events = this.activity.count;
    this.done.push({
      ...this.open,
      sha256: this.hash.digest('hex'),
      ...(events > 0 && { events }),
    });
    this.activity = new ActivityCounter();
    this.open = undefined;
    this.hash = createHash('sha256');
  }
}

/** Zero for the header. */
function timeAt(lines: Buffer, start: number): number {
  return Number(
    eventTime.exec(lines.toString('latin1', start, start + 20))?.[1] ?? 0,
  );
}
