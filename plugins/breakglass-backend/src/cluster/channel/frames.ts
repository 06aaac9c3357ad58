// The inner framing, inside TLS: a kind, a 32-bit length and a payload. See docs/contributing/supervisor.md.

import {
  BreakglassError,
  errorStatus,
  readActivityEvent,
  type ErrorCode,
} from '@tower/plugin-breakglass-common/internal';
import { z } from 'zod';
import { readRecord } from './records';

export const PROTOCOL_VERSION = 2;
const MAX_PAYLOAD = 64 * 1024;
export const INPUT_CHUNK = 16_000;
export const HEADER = 5;
const OFFSET = 8;

const KINDS = {
  hello: 'H',
  input: 'I',
  interrupt: 'K',
  resize: 'R',
  ack: 'A',
  deadline: 'D',
  end: 'E',
  ping: 'P',
  run: 'X',
  download: 'G',
  forward: 'F',
};
export type MessageKind = Exclude<keyof typeof KINDS, 'input'>;

const offset = z.number().int().nonnegative();
const inputState = z.object({ offset, limit: offset });
const welcome = inputState.extend({
  unbrokered: z.string().optional(),
  port: z.int().min(1).max(65535).optional(),
});
const pong = z.object({
  attended: z.boolean().default(false),
  busy: z.boolean().default(false),
  events: offset,
});
/** A forwarded connection's is empty. */
const opened = z.object({
  size: offset.default(0),
  offset: offset.default(0),
  version: z.string().regex(/^\w*$/).default(''),
});
const exit = z.object({
  reason: z.enum([
    'exited',
    'ended',
    'deadline',
    'abandoned',
    'output-cap',
    'activity-cap',
    'terminated',
  ]),
  code: z.number().int().optional(),
});
const refusal = z.object({
  message: z.string(),
  final: z.boolean().optional(),
  code: z.enum(Object.keys(errorStatus) as ErrorCode[]).optional(),
});

export type SupervisorFrame = ReturnType<typeof decode>;

export type Welcome = z.infer<typeof welcome>;

export type Pong = z.infer<typeof pong>;

export type Opened = z.infer<typeof opened>;

export function errorOfRefusal({
  message,
  final,
  code = final ? 'target-unusable' : undefined,
}: z.infer<typeof refusal>): Error {
  return code
    ? new BreakglassError(code, message)
    : new Error(`The supervisor refused the connection: ${message}.`);
}

export function encodeMessage(kind: MessageKind, message?: object): Buffer {
  return encode(
    KINDS[kind],
    Buffer.from(message ? JSON.stringify(message) : ''),
  );
}

export function encodeInput(at: number, data: Buffer): Buffer {
  const position = Buffer.alloc(OFFSET);
  position.writeBigUInt64BE(BigInt(at));
  return encode(KINDS.input, Buffer.concat([position, data]));
}

function encode(kind: string, payload: Buffer): Buffer {
  checkLength(payload.length);
  const header = Buffer.alloc(HEADER, kind);
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

export class FrameParser {
  private chunks: Buffer[] = [];
  private length = 0;

  /** Yields the frames that these bytes complete. Throws at one that is malformed. */
  *feed(chunk: Buffer): Generator<SupervisorFrame> {
    this.chunks.push(chunk);
    this.length += chunk.length;
    while (this.length >= HEADER) {
      const end = HEADER + checkLength(this.first(HEADER).readUInt32BE(1));
      if (this.length < end) return;
      const frame = this.first(end);
      this.chunks[0] = this.chunks[0].subarray(end);
      if (this.chunks[0].length === 0) this.chunks.shift();
      this.length -= end;
      yield decode(frame.toString('latin1', 0, 1), frame.subarray(HEADER));
    }
  }

  /** Joins the chunks only when it must, so that a long frame is copied once. */
  private first(count: number): Buffer {
    if (this.chunks[0].length < count)
      this.chunks = [Buffer.concat(this.chunks)];
    return this.chunks[0].subarray(0, count);
  }
}

function checkLength(length: number): number {
  if (length <= MAX_PAYLOAD) return length;
  throw new Error(
    `A frame of ${length} bytes is over the channel's limit of ${MAX_PAYLOAD}.`,
  );
}

/** An event of the activity record, and how much output came before it. */
export interface PlacedEvent {
  offset: number;
  json: string;
}

function decodeEvent(line: string): PlacedEvent {
  const [at, json] = line.split(/ (.*)/s);
  // Nothing is recorded that could not be read back.
  readActivityEvent(0, json);
  return { offset: offset.parse(Number(at)), json };
}

function decode(kind: string, payload: Buffer) {
  const json = (): unknown => JSON.parse(payload.toString());
  try {
    switch (kind) {
      case 'w':
        return { kind: 'welcome', ...welcome.parse(json()) } as const;
      case 'o':
        return {
          kind: 'output',
          offset: Number(payload.readBigUInt64BE()),
          data: payload.subarray(OFFSET),
        } as const;
      case 'v':
        return {
          kind: 'activity',
          first: Number(payload.readBigUInt64BE()),
          events: payload
            .toString('utf8', OFFSET)
            .split('\n')
            .slice(0, -1)
            .map(decodeEvent),
        } as const;
      case 'a':
        return { kind: 'input-ack', ...inputState.parse(json()) } as const;
      case 'p':
        return { kind: 'pong', ...pong.parse(json()) } as const;
      case 's':
        readRecord(payload.subarray(OFFSET));
        return {
          kind: 'record',
          number: Number(payload.readBigUInt64BE()),
          record: payload.subarray(OFFSET),
        } as const;
      case 'h':
        return { kind: 'opened', ...opened.parse(json()) } as const;
      case '1':
        return { kind: 'stdout', data: payload } as const;
      case '2':
        return { kind: 'stderr', data: payload } as const;
      case 'x':
        return { kind: 'exit', exit: exit.parse(json()) } as const;
      case 'r':
        return { kind: 'refusal', ...refusal.parse(json()) } as const;
      default:
    }
  } catch {
    // The parser's own message would quote the payload, and errors are logged.
    throw new Error(`The supervisor sent a malformed "${kind}" frame.`);
  }
  throw new Error(
    `The supervisor sent a frame of the unknown kind ${JSON.stringify(kind)}.`,
  );
}
