import {
  activityCode,
  maxTerminalSide,
  readActivityEvent,
  type ActivityEvent,
  type TerminalSize,
} from '@tower/plugin-breakglass-common/internal';
import { z } from 'zod';

/** Output, or a new size, at a time in seconds. */
export type Frame =
  { time: number; output: string } | { time: number; size: TerminalSize };

export interface Keystroke {
  time: number;
  keys: string;
}

/** What one segment of a recording holds. */
export interface Part {
  /** The terminal's size before the first frame. */
  size: TerminalSize;
  frames: Frame[];
  keystrokes: Keystroke[];
  activity: ActivityEvent[];
}

const side = z.int().min(1).max(maxTerminalSide);
const sizeSchema = z.object({ cols: side, rows: side });
const headerSchema = z.object({
  version: z.number(),
  width: z.unknown().optional(),
  height: z.unknown().optional(),
});
const eventSchema = z.tuple([z.number().min(0), z.string(), z.unknown()]);

/**
 * Reads whole lines of asciicast v2 (https://docs.asciinema.org/manual/asciicast/v2/).
 * The segment at offset 0 begins with the header.
 */
export function parseSegment(
  bytes: Uint8Array,
  start: { offset: number; seconds: number } & TerminalSize,
): Part {
  const lines = new TextDecoder()
    .decode(bytes)
    .split('\n')
    .filter(line => line.trim());
  const size =
    start.offset === 0 ? readHeader(lines) : readSize(start.cols, start.rows);
  const part: Part = { size, frames: [], keystrokes: [], activity: [] };

  let time = start.seconds;
  for (const line of lines.slice(start.offset === 0 ? 1 : 0)) {
    const event = eventSchema.safeParse(parseJson(line)).data;
    if (!event) throw new Error('The file has a line that is not an event.');
    const [stated, code, data] = event;
    // The order of the lines is what counts, should a clock have stepped back.
    time = Math.max(stated, time);
    if (!['o', 'i', 'r', activityCode].includes(code)) continue;
    if (typeof data !== 'string')
      throw new Error('The file has an event with no text.');
    if (code === 'o') part.frames.push({ time, output: data });
    if (code === 'i') part.keystrokes.push({ time, keys: data });
    if (code === activityCode)
      part.activity.push(readActivityEvent(time, data));
    if (code === 'r') {
      const [, cols, rows] = /^(\d+)x(\d+)$/.exec(data) ?? [];
      part.frames.push({ time, size: readSize(Number(cols), Number(rows)) });
    }
  }
  return part;
}

function readHeader(lines: string[]): TerminalSize {
  // Version 1 is one JSON document, which may span many lines.
  const header = headerSchema.safeParse(
    parseJson(lines[0]) ?? parseJson(lines.join('')),
  ).data;
  if (!header)
    throw new Error(
      'The file does not begin with an asciicast version 2 header.',
    );
  if (header.version !== 2)
    throw new Error(
      `The file is asciicast version ${header.version}. Only version 2 can be played.`,
    );
  return readSize(header.width, header.height);
}

function readSize(cols: unknown, rows: unknown): TerminalSize {
  const size = sizeSchema.safeParse({ cols, rows }).data;
  if (!size)
    throw new Error(
      `The file has a terminal size that is not 1 to ${maxTerminalSide} columns and rows.`,
    );
  return size;
}

function parseJson(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
